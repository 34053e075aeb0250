import { type Kysely, type Migration, sql } from "kysely";

/** Adds the gate's key history, so that a start need not search the entries for it. */
export function keyChanges(): Migration {
  return {
    async up(db: Kysely<unknown>): Promise<void> {
      const columns = sql`position bigint primary key, change text not null, first_list integer not null`;
      await sql`create table key_changes (${columns})`.execute(db);
    },
  };
}
