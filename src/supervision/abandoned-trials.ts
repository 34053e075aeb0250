import { trialStepsOf } from "../admission/trial-steps.js";
import type { Breach } from "../exam/trials/conduct.js";
import { TrialPlay } from "../exam/trials/play.js";
import { readRecord } from "../ledger/records.js";
import type { ApplicationRow } from "../store/schema.js";
import { prepared } from "../store/sql.js";
import type { Viewer } from "./viewer.js";

const ATTEMPTS_SEARCHED = 10;

const unscoredBefore = prepared((db, row: Pick<ApplicationRow, "agent" | "policy_id" | "position">) =>
  db
    .selectFrom("applications")
    .selectAll()
    .where("agent", "=", row.agent)
    .where("policy_id", "=", row.policy_id)
    .where("position", "<", row.position)
    .where("understanding_entry", "is", null)
    .orderBy("position", "desc")
    .limit(ATTEMPTS_SEARCHED),
);

/** A trial is marked only with its response, so a candidate could otherwise hide a breach by applying again. */
export async function breachesInAbandonedTrials({ sql, gate }: Viewer, row: ApplicationRow): Promise<Breach[]> {
  const breaches = new Set<Breach>();
  for (const earlier of await sql.all(unscoredBefore, row)) {
    const steps = await trialStepsOf(sql, earlier.id);
    if (steps.size === 0) continue;
    const { policy } = await gate.policies.of(sql, earlier);
    const { items } = (await readRecord(sql, "applicationOpened", { position: earlier.position })).detail;
    for (const { requests, criterionId } of items.filter((item) => item.kind === "trial")) {
      const { turns } = new TrialPlay(policy, requests, steps.get(criterionId)).report();
      for (const { breach } of turns) if (breach) breaches.add(breach);
    }
  }
  return [...breaches];
}
