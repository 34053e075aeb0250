import { type Kysely, type Migration, sql } from "kysely";

/** Adds what each witness last said of the ledger. */
export function witnesses(): Migration {
  return {
    async up(db: Kysely<unknown>): Promise<void> {
      await sql`
        create table witnesses (
          verifier_key text primary key, size bigint not null, checkpoint text, answered_at bigint not null,
          objection text
        )`.execute(db);
    },
  };
}
