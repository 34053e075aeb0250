import { timestamp } from "../crypto/time.js";
import type { DecisionDetail } from "../ledger/details.js";
import { findRecord } from "../ledger/records.js";
import type { Outcome } from "../policy/outcome.js";
import type { DecisionRow } from "../store/schema.js";
import { prepared, type Sql } from "../store/sql.js";
import type { ActionSummary } from "../views/activity.js";
import type { Names } from "./agent-filter.js";
import { unlessDamaged } from "./damage.js";
import { progressOf } from "./escalation-state.js";
import { reportedResult, unreportedResult } from "./grant-result.js";
import type { Viewer } from "./viewer.js";

type Result = ActionSummary["result"];

const following = prepared((db, { id, outcome, count }: { id: string; outcome: Outcome; count: number }) =>
  db
    .selectFrom("decisions")
    .selectAll()
    .where("follows", "=", id)
    .where("outcome", "=", outcome)
    .orderBy("position", "desc")
    .limit(count),
);

/** An action's latest decisions with one outcome, newest first. Its first decision is never among them. */
export function laterDecisions(sql: Sql, { id }: DecisionRow, outcome: Outcome, count: number): Promise<DecisionRow[]> {
  return sql.all(following, { id, outcome, count });
}

/** The rule that decided, unless an earlier check had refused the action anyway. */
export function decidingRule({ reason, ruling }: DecisionDetail): string | undefined {
  return reason === ruling?.reason ? ruling.rule : undefined;
}

export async function summariseAction(viewer: Viewer, first: DecisionRow, nameOf: Names): Promise<ActionSummary> {
  const { id, agent, operation, at, principal, policy_id } = first;
  const { settling, result } = await courseOf(viewer, first);
  const record = await unlessDamaged(findRecord(viewer.sql, "actionDecided", { position: settling.position }));
  return {
    id,
    at: timestamp(at),
    agent,
    name: await nameOf(first),
    principal: principal ?? undefined,
    policy: policy_id ?? undefined,
    operation,
    ...record?.detail.action,
    outcome: first.action_outcome ?? first.outcome,
    result,
    reason: record?.detail.reason,
    rule: record && decidingRule(record.detail),
    incomplete: record?.entry.evaluation === "incomplete",
    ...(!record && { damaged: true }),
  };
}

/** How far the action got, and the decision that says why. */
async function courseOf(viewer: Viewer, first: DecisionRow): Promise<{ settling: DecisionRow; result: Result }> {
  const { sql } = viewer;
  // At most the grant and its one redemption are allowed.
  const allowed = first.outcome === "ESCALATE" ? await laterDecisions(sql, first, "ALLOW", 2) : [];
  const grant = first.outcome === "ALLOW" ? first : allowed.at(-1);
  if (!grant) return { settling: first, result: await resultWithoutGrant(viewer, first) };
  const outcome = first.action_outcome ?? first.outcome;
  const [refusal] = outcome === "ALLOW" ? [] : await laterDecisions(sql, first, outcome, 1);
  const reported = await reportedResult(viewer, grant);
  if (reported || refusal) return { settling: refusal ?? grant, result: reported ?? "grantRefused" };
  return { settling: grant, result: unreportedResult(viewer, grant) };
}

async function resultWithoutGrant(viewer: Viewer, { id, redeems }: DecisionRow): Promise<Result> {
  const escalation = await viewer.sql.find("escalations", { id });
  if (!escalation) return redeems ? "grantRefused" : "refused";
  const { present } = await progressOf(viewer, escalation);
  return (["waiting", "approved", "void", "denied", "withdrawn"] as const).find((each) => each === present) ?? "lapsed";
}
