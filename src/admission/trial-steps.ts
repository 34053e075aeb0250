import type { TrialSteps } from "../exam/marking.js";
import { LedgerFault, openRecord, requestOf, type StoredRecord } from "../ledger/records.js";
import type { TrialRequest } from "../protocol/payloads.js";
import { prepared, type Sql } from "../store/sql.js";

const stepEntries = prepared((db, { id }: { id: string }) =>
  db
    .selectFrom("trial_steps")
    .innerJoin("entries", "entries.position", "trial_steps.position")
    .selectAll("entries")
    .where("application_id", "=", id)
    .orderBy("trial_steps.position"),
);

/** The steps of each of an application's trials, read from the documents that the agent signed. */
export async function trialStepsOf(sql: Sql, id: string): Promise<TrialSteps> {
  const records = (await sql.all(stepEntries, { id })).map(openRecord);
  const stray = records.find(({ entry }) => entry.kind !== "trialStep" || entry.applicationId !== id);
  if (stray) throw new LedgerFault(`it is not a step of a trial in ${id}`, stray.entry.index);
  return stepsIn(records);
}

/** Whether another server has recorded a step since these were read. */
export async function hasMoreSteps(sql: Sql, id: string, read: TrialSteps): Promise<boolean> {
  return (await sql.list("trial_steps", { application_id: id })).length !== [...read.values()].flat().length;
}

/** `records` are steps, oldest first. */
export function stepsIn(records: Pick<StoredRecord, "text">[]): TrialSteps {
  const steps = new Map<string, TrialRequest["step"][]>();
  for (const { criterionId, step } of records.flatMap((record) => requestOf<TrialRequest>(record)?.payload ?? [])) {
    steps.set(criterionId, [...(steps.get(criterionId) ?? []), step]);
  }
  return steps;
}
