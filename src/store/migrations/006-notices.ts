import { type Kysely, type Migration, sql } from "kysely";

/** Adds the hooks that refuse their notices, and a way to find the credentials that expire next. */
export function notices(): Migration {
  const statements = `
    create table refusing_hooks (
      destination text primary key, since bigint not null, status integer not null, refusals integer not null,
      dropped integer not null
    );
    create index credentials_by_expiry on credentials (valid_until) where ended_at is null`;

  return {
    async up(db: Kysely<unknown>): Promise<void> {
      for (const statement of statements.split(";")) await sql.raw(statement).execute(db);
    },
  };
}
