import { readRecord } from "../ledger/records.js";
import { prepared, type Sql } from "../store/sql.js";
import { ADVERSE_VERDICT_DELAY, standingUnder } from "./standing.js";

const adverseSince = prepared(
  (db, { agent, policyId, position }: { agent: string; policyId: string; position: number }) =>
    db
      .selectFrom("applications")
      .select(["understanding_entry", "supervisor_entry"])
      .where("agent", "=", agent)
      .where("policy_id", "=", policyId)
      .where("position", ">", position)
      .where("verdict", "<>", "validated")
      .where(({ eb, or }) => or([eb("passed", "=", 1), eb("blocked_outright", "=", 1)])),
);

/** An agent that was sandboxed, blocked or revoked cannot get back in as someone's delegate. */
export async function isBarred(sql: Sql, agent: string, policyId: string, now: number): Promise<boolean> {
  const standing = await standingUnder(sql, agent, policyId, now);
  if (standing && standing.state !== "admitted") return true;

  // A key with no credential to end has no standing to show a verdict that it never collected.
  const uncollected = await sql.all(adverseSince, { agent, policyId, position: standing?.position ?? -1 });
  for (const { understanding_entry, supervisor_entry } of uncollected) {
    const { entry } = await readRecord(sql, "understandingGate", { digest: understanding_entry as string });
    if (supervisor_entry !== null || now >= Date.parse(entry.at) + ADVERSE_VERDICT_DELAY) return true;
  }
  return false;
}
