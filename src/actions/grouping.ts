import type { LedgerRecord } from "../ledger/details.js";
import type { Reason } from "../protocol/reasons.js";
import type { DecisionRow } from "../store/schema.js";
import type { Sql } from "../store/sql.js";

// One action may take many decisions: its escalation, each time that the agent asks again, its grant, its redemptions.
// The first stands for them all. An action never has two grants, so that no execution can hide behind another.

type Decided = LedgerRecord<"actionDecided">;

/** The refusals that tell an agent how the escalation that it named has ended. */
const ENDED_WAITS: Reason[] = [
  "approvalDenied",
  "approvalWithdrawn",
  "approvalExpired",
  "escalationLapsed",
  "approverRemoved",
];

/** Places a new decision in its action, and brings that action's outcome up to date. Returns the decision's columns. */
export async function groupDecision(
  sql: Sql,
  record: Decided,
): Promise<Pick<DecisionRow, "follows" | "action_outcome" | "principal">> {
  const { outcome, redeems } = record.entry;
  const principal = await principalOf(sql, record);
  const earlier = await (redeems ? grantPresented(sql, record, redeems) : escalationNamed(sql, record));
  if (!earlier) return { follows: null, action_outcome: outcome, principal };

  const follows = earlier.follows ?? earlier.id;
  const settlesOutcome = redeems ? earlier.redeemer === null : outcome === "ALLOW";
  if (settlesOutcome && outcome !== earlier.action_outcome)
    await sql.update("decisions", { id: follows }, { action_outcome: outcome });
  return { follows, action_outcome: null, principal };
}

/** A grant that is presented for some other action makes an action of its own. */
async function grantPresented(sql: Sql, { entry }: Decided, id: string): Promise<DecisionRow | undefined> {
  const granted = await sql.find("decisions", { id });
  return granted?.action_digest === entry.actionDigest ? granted : undefined;
}

async function escalationNamed(sql: Sql, { entry, detail }: Decided): Promise<DecisionRow | undefined> {
  if (detail.escalation) return undefined;
  const id = ENDED_WAITS.includes(detail.reason)
    ? detail.evaluation?.inputs.find(({ name }) => name === "approval")?.value
    : detail.escalationId;
  const opener = typeof id === "string" ? await sql.find("decisions", { id }) : undefined;
  // An escalation that a redemption opened belongs to an action that has had its grant.
  return opener?.redeems && entry.outcome === "ALLOW" ? undefined : opener;
}

async function principalOf(sql: Sql, { entry, detail: { delegationId: id } }: Decided): Promise<string | null> {
  const link = id === undefined ? undefined : await sql.find("delegations", { id });
  if (link?.delegate !== entry.agent || link.policy_id !== entry.policy) return null;
  return (await sql.find("credentials", { id: link.credential_id }))?.agent ?? null;
}
