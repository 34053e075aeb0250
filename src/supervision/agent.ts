import { timestamp } from "../crypto/time.js";
import { findRecord } from "../ledger/records.js";
import { keysInChain, lookUpAuthority } from "../standing/agent-authority.js";
import { scopeInForce } from "../standing/scope-in-force.js";
import { standingsOf } from "../standing/standing.js";
import { findSuspension } from "../standing/suspensions.js";
import type { DecisionRow, DelegationRow, StandingRow, UnsettledRow } from "../store/schema.js";
import { type Prepared, prepared } from "../store/sql.js";
import type { AgentView, DecisionView, DelegationView } from "../views/agent.js";
import { SEARCH_WINDOW } from "../views/page.js";
import { decidingRule } from "./action-summary.js";
import { totalsOf } from "./agent-totals.js";
import { viewStanding } from "./agents.js";
import { applicationsBy } from "./application-history.js";
import { unlessDamaged } from "./damage.js";
import { suspensionsOf } from "./suspensions.js";
import { maySee, type Viewer } from "./viewer.js";

const SHOWN = { decisions: 20, delegations: 50, unsettled: 50 };

type Of = { agent: string };

/** Decisions that start an action are in one index, and those that follow it in another. */
const decisionsOf = (which: "first" | "later"): Prepared<Of, DecisionRow> =>
  prepared((db, { agent }: Of) =>
    db
      .selectFrom("decisions")
      .selectAll()
      .where("agent", "=", agent)
      .where("follows", which === "first" ? "is" : "is not", null)
      .orderBy("at", "desc")
      .orderBy("position", "desc")
      .limit(SEARCH_WINDOW),
  );

const [firstDecisions, laterDecisions] = [decisionsOf("first"), decisionsOf("later")];

const unsettledOf = prepared((db, { agent, now }: Of & { now: number }) =>
  db
    .selectFrom("unsettled")
    .select(["decision_id", "policy_id", "since"])
    .distinct()
    .where("agent", "=", agent)
    .where("since", "<=", now)
    .orderBy("since", "desc")
    .limit(SEARCH_WINDOW),
);

const delegationsAs = (role: "delegator" | "delegate"): Prepared<Of, DelegationRow> =>
  prepared((db, { agent }: Of) =>
    db.selectFrom("delegations").selectAll().where(role, "=", agent).orderBy("position", "desc").limit(SEARCH_WINDOW),
  );

const [givenBy, heldBy] = [delegationsAs("delegator"), delegationsAs("delegate")];

const newestFirst = (a: { position: number }, b: { position: number }): number => b.position - a.position;

/** Undefined for an agent with no record under the viewer's policies. */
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
  const decisions = [...(await sql.all(firstDecisions, { agent })), ...(await sql.all(laterDecisions, { agent }))];
  const lists = {
    standings: await shown(await standingsOf(sql, agent, viewer.now), Infinity, withScope),
    delegations: await shown(links.sort(newestFirst), SHOWN.delegations, viewDelegation),
    decisions: await shown(decisions.sort(newestFirst), SHOWN.decisions, viewDecision),
    unsettled: await shown(await sql.all(unsettledOf, { agent, now: viewer.now }), SHOWN.unsettled, viewUnsettled),
    suspensions: await suspensionsOf(viewer, agent),
    applications: await applicationsBy(viewer, agent),
  };
  if (Object.values(lists).every((list) => list.length === 0)) return undefined;
  return { agent, name: lists.standings.find(({ name }) => name)?.name ?? lists.applications[0]?.name, ...lists };
}

async function withScope(viewer: Viewer, row: StandingRow): Promise<AgentView["standings"][number]> {
  const { gate, sql, now } = viewer;
  const view = await viewStanding(viewer, row);
  const { authority } = await lookUpAuthority(sql, { agent: row.agent, policy: row.policy_id }, now);
  const held = await gate.policies.current(sql, row.policy_id);
  const mayAct = authority && held && view.standing !== "suspended";
  return {
    ...view,
    scope: mayAct ? await scopeInForce(sql, gate, held.policy, authority) : [],
    totals: held ? await totalsOf(viewer, held.policy, row) : [],
  };
}

async function viewDelegation({ sql, now }: Viewer, row: DelegationRow): Promise<DelegationView> {
  const { id, policy_id: policy, delegator, delegate } = row;
  const { credential, delegation, chain } = await lookUpAuthority(sql, { agent: delegate, delegation: id }, now);
  const suspended = (await findSuspension(sql, policy, keysInChain(delegate, chain))) && "suspended";
  return {
    id,
    policy,
    delegator,
    delegate,
    obstacle: credential.problem ?? delegation.problem ?? suspended,
    scope: JSON.parse(row.scope),
    expiresAt: timestamp(row.expires_at),
  };
}

async function viewDecision({ sql }: Viewer, row: DecisionRow): Promise<DecisionView> {
  const { entry, detail } = (await unlessDamaged(findRecord(sql, "actionDecided", { position: row.position }))) ?? {};
  const rule = detail && decidingRule(detail);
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
  { decision_id, since }: Pick<UnsettledRow, "decision_id" | "since">,
): Promise<AgentView["unsettled"][number]> {
  const operation = (await sql.find("decisions", { id: decision_id }))?.operation ?? "";
  return { decisionId: decision_id, operation, since: timestamp(since) };
}
