import { timestamp } from "../crypto/time.js";
import { findRecord } from "../ledger/records.js";
import { scopeOf } from "../policy/scope.js";
import { holdingOf } from "../standing/holding.js";
import { obstacleTo } from "../standing/standing.js";
import type { DecisionRow, DelegationRow, StandingRow, UnsettledRow } from "../store/schema.js";
import { type Prepared, prepared } from "../store/sql.js";
import type { AgentView, DecisionView, DelegationView } from "../views/agent.js";
import { SEARCH_WINDOW } from "../views/page.js";
import { viewStanding } from "./agents.js";
import { attemptsBy } from "./attempts.js";
import { unlessDamaged } from "./damage.js";
import { maySee, type Viewer } from "./viewer.js";

const SHOWN = { decisions: 20, delegations: 50, unsettled: 50 };

type Of = { agent: string };

const decisionsOf = prepared((db, { agent }: Of) =>
  db.selectFrom("decisions").selectAll().where("agent", "=", agent).orderBy("position", "desc").limit(SEARCH_WINDOW),
);

const unsettledOf = prepared((db, { agent }: Of) =>
  db.selectFrom("unsettled").selectAll().where("agent", "=", agent).orderBy("since", "desc").limit(SEARCH_WINDOW),
);

const delegationsAs = (role: "delegator" | "delegate"): Prepared<Of, DelegationRow> =>
  prepared((db, { agent }: Of) =>
    db.selectFrom("delegations").selectAll().where(role, "=", agent).orderBy("position", "desc").limit(SEARCH_WINDOW),
  );

const [givenBy, heldBy] = [delegationsAs("delegator"), delegationsAs("delegate")];

/** Undefined for an agent that has had no dealings under the viewer's policies. */
export async function viewAgent(viewer: Viewer, agent: string): Promise<AgentView | undefined> {
  const { sql } = viewer;
  const shown = <Row extends { policy_id: string | null }, View>(
    rows: Row[],
    count: number,
    view: (viewer: Viewer, row: Row) => Promise<View>,
  ): Promise<View[]> =>
    Promise.all(
      rows
        .filter((row) => maySee(viewer, row))
        .slice(0, count)
        .map((row) => view(viewer, row)),
    );

  const links = [...(await sql.all(givenBy, { agent })), ...(await sql.all(heldBy, { agent }))];
  const lists = {
    standings: await shown(await sql.list("standings", { agent }), Infinity, withScope),
    delegations: await shown(
      links.sort((a, b) => b.position - a.position),
      SHOWN.delegations,
      viewDelegation,
    ),
    decisions: await shown(await sql.all(decisionsOf, { agent }), SHOWN.decisions, viewDecision),
    unsettled: await shown(await sql.all(unsettledOf, { agent }), SHOWN.unsettled, viewUnsettled),
    applications: await attemptsBy(viewer, agent),
  };
  if (Object.values(lists).every((list) => list.length === 0)) return undefined;
  return { agent, name: lists.applications[0]?.name, ...lists };
}

async function withScope(viewer: Viewer, row: StandingRow): Promise<AgentView["standings"][number]> {
  const held = obstacleTo(row, viewer.now) ? undefined : await viewer.gate.policies.current(viewer.sql, row.policy_id);
  return { ...(await viewStanding(viewer, row)), scope: held ? scopeOf(held.policy.tiers, row.tier) : [] };
}

async function viewDelegation({ sql, now }: Viewer, row: DelegationRow): Promise<DelegationView> {
  const { id, policy_id: policy, delegator, delegate } = row;
  const { obstacle } = await holdingOf(sql, { agent: delegate, delegation: id }, now);
  return {
    id,
    policy,
    delegator,
    delegate,
    obstacle,
    scope: JSON.parse(row.scope),
    expiresAt: timestamp(row.expires_at),
  };
}

async function viewDecision({ sql }: Viewer, row: DecisionRow): Promise<DecisionView> {
  const { entry, detail } = (await unlessDamaged(findRecord(sql, "actionDecided", { position: row.position }))) ?? {};
  const rule = detail?.reason === detail?.ruling?.reason && detail?.ruling?.rule;
  return {
    id: row.id,
    at: timestamp(row.at),
    operation: row.operation,
    outcome: row.outcome,
    redemption: row.redeems !== null,
    reason: rule ? `rule ${rule}` : detail?.reason,
    incomplete: entry?.evaluation === "incomplete",
    escalationId: row.escalation_id ?? undefined,
  };
}

async function viewUnsettled(
  { sql }: Viewer,
  { decision_id, since }: UnsettledRow,
): Promise<AgentView["unsettled"][number]> {
  const operation = (await sql.find("decisions", { id: decision_id }))?.operation ?? "";
  return { decisionId: decision_id, operation, since: timestamp(since) };
}
