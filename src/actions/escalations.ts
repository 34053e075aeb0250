import { sql as fragment } from "kysely";
import { HOUR, MINUTE } from "../crypto/time.js";
import { type InputRecord, observed } from "../evaluation/input.js";
import type { EscalationRow } from "../store/schema.js";
import { prepared, type Sql } from "../store/sql.js";

export const ESCALATION_LIFETIME = 4 * HOUR;
export const APPROVAL_LIFETIME = 30 * MINUTE;
export const MAX_WAITING_PER_AGENT = 100;

/** Asking again while an escalation waits makes another decision, whose id leads to the same escalation. */
export async function findEscalation(sql: Sql, decisionId: string): Promise<EscalationRow | undefined> {
  const id = (await sql.find("decisions", { id: decisionId }))?.escalation_id;
  return id ? sql.find("escalations", { id }) : undefined;
}

const waiting = prepared((db, { agent, now }: { agent: string; now: number }) =>
  db
    .selectFrom("escalations")
    .select((row) => row.fn.countAll<number>().as("count"))
    .where("agent", "=", agent)
    // A literal, so that the index of waiting rows is used.
    .where("state", "=", fragment.lit("waiting"))
    .where("lapses_at", ">", now),
);

export async function hasRoomToEscalate(sql: Sql, agent: string, now: number): Promise<boolean> {
  return ((await sql.first(waiting, { agent, now }))?.count ?? 0) < MAX_WAITING_PER_AGENT;
}

export interface Approval {
  /** `granted`, `approvalPending`, or the reason that it does not serve. */
  state: string;
  escalation?: EscalationRow;
  input: InputRecord;
}

interface Use {
  actionDigest: string;
  policyId: string | undefined;
  /** `decide` spends an approval; `redeem` honours the one that its grant spent. */
  redeeming: boolean;
}

export function judgeApproval(escalation: EscalationRow | undefined, use: Use, now: number): Approval {
  const state = stateOf(escalation, use, now);
  const input = observed("approval", {
    source: "ledger",
    now,
    satisfies: state === "granted",
    reason: state,
    value: escalation?.id,
  });
  return { state, escalation, input };
}

function stateOf(escalation: EscalationRow | undefined, use: Use, now: number): string {
  if (escalation?.action_digest !== use.actionDigest || escalation.policy_id !== use.policyId)
    return "approvalMismatch";
  const lapsed = now >= escalation.lapses_at;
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
