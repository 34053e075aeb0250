import { type Kysely, type Migration, sql } from "kysely";
import type { Dialect } from "../sql.js";

/** Adds trials' steps, and what strict marking leaves to issuance and to the supervisor. */
export function trials(dialect: Dialect): Migration {
  const statements = `
    alter table applications add column blocked_outright integer;
    alter table applications add column referred text;
    create table trial_steps (
      application_id text not null, position bigint not null, criterion_id text not null,
      primary key (application_id, position)
    ) ${dialect === "sqlite" ? "without rowid" : ""}`;

  return {
    async up(db: Kysely<unknown>): Promise<void> {
      for (const statement of statements.split(";")) await sql.raw(statement).execute(db);
    },
  };
}
