import { type Kysely, type Migration, sql } from "kysely";
import { initial } from "./migrations/001-initial.js";
import { standingAndHistory } from "./migrations/002-standing-and-history.js";
import { trials } from "./migrations/003-trials.js";
import { timelines } from "./migrations/004-timelines.js";
import { activity } from "./migrations/005-activity.js";
import { notices } from "./migrations/006-notices.js";
import { witnesses } from "./migrations/007-witnesses.js";
import { roles } from "./migrations/008-roles.js";
import { keyChanges } from "./migrations/009-key-changes.js";
import { fewerIndexes } from "./migrations/010-fewer-indexes.js";
import type { Schema } from "./schema.js";
import { type Dialect, type Sql, StoreError } from "./sql.js";

/** A migration that has been released is never edited: a change is a new one. */
const MIGRATIONS: Record<string, (dialect: Dialect) => Migration> = {
  "001-initial": initial,
  "002-standing-and-history": standingAndHistory,
  "003-trials": trials,
  "004-timelines": timelines,
  "005-activity": activity,
  "006-notices": notices,
  "007-witnesses": witnesses,
  "008-roles": roles,
  "009-key-changes": keyChanges,
  "010-fewer-indexes": fewerIndexes,
};

const NEWER = "a newer version of admission-gate has written to this database; upgrade to open it";

/** An arbitrary number, which names the lock that PostgreSQL holds during a migration. */
const MIGRATION_LOCK = 7_431_902_655;

/**
 * Applies what is pending in one transaction, so that a crash leaves nothing half done and two servers take turns.
 * Kysely's migrator takes another schema's tables for its own, and holds its lock in a session, which PgBouncer may swap.
 */
export async function migrate({ db, dialect }: Sql, except: string[] = []): Promise<void> {
  await db.transaction().execute(async (transaction) => {
    if (dialect === "postgres") {
      await sql`set local lock_timeout = 0`.execute(transaction);
      await sql`select pg_advisory_xact_lock(${sql.lit(MIGRATION_LOCK)})`.execute(transaction);
    }
    if (!(await hasMigrationTable(transaction, dialect))) {
      const columns = sql`name varchar(255) not null primary key, timestamp varchar(255) not null`;
      await sql`create table kysely_migration (${columns})`.execute(transaction);
    }
    const pending = await pendingMigrations(transaction);
    for (const [name, make] of Object.entries(MIGRATIONS)) {
      if (!pending.includes(name) || except.includes(name)) continue;
      await make(dialect).up(transaction);
      await sql`insert into kysely_migration values (${name}, ${new Date().toISOString()})`.execute(transaction);
    }
  });
}

async function hasMigrationTable(db: Kysely<Schema>, dialect: Dialect): Promise<boolean> {
  const query =
    dialect === "postgres"
      ? sql`select 1 where to_regclass('kysely_migration') is not null`
      : sql`select 1 from sqlite_schema where name = 'kysely_migration'`;
  return (await query.execute(db)).rows.length > 0;
}

/** The names of the migrations that a database lacks. Throws if it has one that this version does not know. */
export async function pendingMigrations(db: Kysely<Schema>): Promise<string[]> {
  const { rows } = await sql<{ name: string }>`select name from kysely_migration`.execute(db);
  if (rows.some(({ name }) => !Object.hasOwn(MIGRATIONS, name))) throw new StoreError(NEWER);
  return Object.keys(MIGRATIONS).filter((name) => !rows.some((row) => row.name === name));
}
