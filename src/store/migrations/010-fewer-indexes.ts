import { type Kysely, type Migration, sql } from "kysely";

/** A decision that starts an action was in two indexes by agent, and each cost a commit one more page. */
export function fewerIndexes(): Migration {
  return {
    async up(db: Kysely<unknown>): Promise<void> {
      await sql`drop index decisions_by_agent`.execute(db);
      await sql`create index later_decisions_by_agent on decisions (agent, at, position) where follows is not null`.execute(
        db,
      );
    },
  };
}
