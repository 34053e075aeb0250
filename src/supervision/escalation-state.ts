import { approversOf, groundsOf } from "../actions/escalations.js";
import { findParty } from "../gate/settings.js";
import { findRecord } from "../ledger/records.js";
import type { DecisionRow, EscalationRow } from "../store/schema.js";
import { prepared } from "../store/sql.js";
import type { EscalationSummary, Execution } from "../views/queue.js";
import { unlessDamaged } from "./damage.js";
import { reportedResult, unreportedResult } from "./grant-result.js";
import type { Viewer } from "./viewer.js";

type Progress = Pick<
  EscalationSummary,
  "state" | "present" | "decided" | "approvedBy" | "approvalsCounted" | "execution"
>;

/** One that could no longer be used counts as lapsed, whether its time ran out or its agent's authority ended. */
export async function isUsable({ sql, now }: Viewer, row: EscalationRow): Promise<boolean> {
  return now < row.lapses_at && (await groundsOf(sql, row, now)).inForce;
}

export async function progressOf(viewer: Viewer, row: EscalationRow): Promise<Progress> {
  const approvedBy = await everyApprover(viewer, row);
  const { supervisors } = viewer.gate.settings;
  const approvalsCounted = approvedBy.filter((did) => findParty(supervisors, did, row.policy_id)).length;
  const execution = await executionOf(viewer, row);
  const decided = row.state === "denied" ? "denied" : row.approval_entry ? "approved" : undefined;
  const state = await stateOf(viewer, row);
  const isVoid = state === "approved" && approvalsCounted < row.approvals;
  // A withdrawal that came too late stopped nothing.
  const isTooLate = state === "withdrawn" && execution !== undefined && execution !== "grantLapsed";
  const present = isVoid ? "void" : isTooLate ? "spent" : state;
  return { state, present, decided, approvedBy, approvalsCounted, execution };
}

async function stateOf(viewer: Viewer, row: EscalationRow): Promise<Progress["state"]> {
  const { state } = row;
  if (state === "cancelled") return "lapsed";
  if (state !== "waiting" && state !== "approved") return state;
  return (await isUsable(viewer, row)) ? state : "lapsed";
}

/** After a withdrawal the row names the supervisor who withdrew, and no longer the last approver. */
async function everyApprover({ sql }: Viewer, row: EscalationRow): Promise<string[]> {
  const approvers = await approversOf(sql, row);
  const digest = row.state === "withdrawn" && row.approval_entry;
  const last = digest && (await unlessDamaged(findRecord(sql, "actionReviewed", { digest })));
  return last ? [...approvers, last.entry.supervisor] : approvers;
}

const allowedOn = prepared((db, { id }: { id: string }) =>
  db
    .selectFrom("decisions")
    .selectAll()
    .where("escalation_id", "=", id)
    .where("outcome", "=", "ALLOW")
    .orderBy("position")
    .limit(2),
);

/** The decision that spent the approval, and the one that redeemed its grant. */
export async function usesOf(
  { sql }: Viewer,
  { id, state }: EscalationRow,
): Promise<{ grant?: DecisionRow; redemption?: DecisionRow }> {
  const [grant, redemption] = state === "spent" || state === "withdrawn" ? await sql.all(allowedOn, { id }) : [];
  return { grant, redemption };
}

async function executionOf(viewer: Viewer, row: EscalationRow): Promise<Execution | undefined> {
  const { grant } = await usesOf(viewer, row);
  if (!grant) return undefined;
  const result = (await reportedResult(viewer, grant)) ?? unreportedResult(viewer, grant);
  return result === "granted" && row.state === "withdrawn" ? "grantLapsed" : result;
}
