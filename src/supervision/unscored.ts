import type { Refusal } from "../exam/marking.js";
import { findRecord, readRecord, type StoredRecord } from "../ledger/records.js";
import { prepared, type Sql } from "../store/sql.js";

/** Three are refused at most, but an agent can send any number while the grader is down. */
const MAX_READ = 20;

export type UnscoredRecord = StoredRecord<"responseRefused"> | StoredRecord<"responseUngraded">;

const latest = prepared((db, { id }: { id: string }) =>
  db
    .selectFrom("unscored_responses")
    .select("position")
    .where("application_id", "=", id)
    .orderBy("position", "desc")
    .limit(MAX_READ),
);

/** An application's responses that were refused or could not be graded, oldest first. */
export async function unscoredRecords(sql: Sql, id: string): Promise<UnscoredRecord[]> {
  const keys = (await sql.all(latest, { id })).reverse();
  return Promise.all(
    keys.map(
      async (key) => (await findRecord(sql, "responseRefused", key)) ?? readRecord(sql, "responseUngraded", key),
    ),
  );
}

export const refusalIn = ({ detail }: UnscoredRecord): Refusal | undefined =>
  "refusal" in detail ? (detail.refusal as Refusal) : undefined;
