import { sql as fragment } from "kysely";
import { HOUR, MINUTE } from "../crypto/time.js";
import type { Gate } from "../gate/gate.js";
import { supervisorInput } from "../gate/handler.js";
import { type InputRecord, observed } from "../signals/input.js";
import type { Authority } from "../standing/holding.js";
import type { EscalationRow } from "../store/schema.js";
import { prepared, type Sql } from "../store/sql.js";

export const ESCALATION_LIFETIME = 4 * HOUR;
export const APPROVAL_LIFETIME = 30 * MINUTE;
const MAX_WAITING_PER_AGENT = 100;

/** Asking again while an escalation waits makes another decision, whose id leads to the same escalation. */
export async function findEscalation(sql: Sql, decisionId: string): Promise<EscalationRow | undefined> {
  const id = (await sql.find("decisions", { id: decisionId }))?.escalation_id;
  return id ? sql.find("escalations", { id }) : undefined;
}

const waiting = prepared((db, { principal, now }: { principal: string; now: number }) =>
  db
    .selectFrom("escalations")
    .select((row) => row.fn.countAll<number>().as("count"))
    .where("principal", "=", principal)
    // A literal, so that the index of waiting rows is used.
    .where("state", "=", fragment.lit("waiting"))
    .where("lapses_at", ">", now),
);

/** Delegates share their root's allowance, or a fresh key would buy another hundred. */
export async function hasRoomToEscalate(sql: Sql, principal: string, now: number): Promise<boolean> {
  return ((await sql.first(waiting, { principal, now }))?.count ?? 0) < MAX_WAITING_PER_AGENT;
}

export interface Approval {
  /** `granted`, `approvalPending`, or the reason that it does not serve. */
  state: string;
  escalation?: EscalationRow;
  inputs: InputRecord[];
}

interface Use {
  actionDigest: string;
  policyId: string | undefined;
  authority: Authority | undefined;
  /** `decide` spends an approval; `redeem` honours the one that its grant spent. */
  redeeming: boolean;
}

export function judgeApproval(gate: Gate, escalation: EscalationRow | undefined, use: Use, now: number): Approval {
  const own = stateOf(escalation, use, now);
  // Removing a supervisor whose key was stolen must also stop what that key approved.
  const approver =
    own === "granted" && escalation
      ? [supervisorInput(gate, escalation.supervisor ?? "", escalation.policy_id, now)]
      : [];
  const state = approver[0]?.state === "established-negative" ? "approverRemoved" : own;
  const input = observed("approval", {
    source: "ledger",
    now,
    satisfies: state === "granted",
    reason: state,
    value: escalation?.id,
  });
  return { state, escalation, inputs: [input, ...approver] };
}

function stateOf(escalation: EscalationRow | undefined, use: Use, now: number): string {
  if (escalation?.action_digest !== use.actionDigest || escalation.policy_id !== use.policyId)
    return "approvalMismatch";
  const lapsed = now >= escalation.lapses_at || escalation.position < (use.authority?.issuedPosition ?? 0);
  switch (escalation.state) {
    case "waiting":
      return lapsed ? "escalationLapsed" : "approvalPending";
    case "approved":
      return lapsed ? "approvalExpired" : "granted";
    case "spent":
      return use.redeeming ? "granted" : "approvalSpent";
    case "denied":
      return "approvalDenied";
    default:
      return "approvalWithdrawn";
  }
}
