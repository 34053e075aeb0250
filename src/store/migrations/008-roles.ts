import { type Kysely, type Migration, sql } from "kysely";

/** Adds who is a supervisor or a relying party, according to the ledger. No earlier entry says. */
export function roles(): Migration {
  const statement = `
    create table roles (
      party text not null, role text not null, held integer not null, policies text, first_position bigint not null,
      primary key (party, role)
    )`;

  return {
    async up(db: Kysely<unknown>): Promise<void> {
      await sql.raw(statement).execute(db);
    },
  };
}
