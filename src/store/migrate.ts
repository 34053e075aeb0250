import { type Kysely, type Migration, Migrator, SqliteAdapter, sql } from "kysely";
import { initial } from "./migrations/001-initial.js";
import { standingAndHistory } from "./migrations/002-standing-and-history.js";
import type { Schema } from "./schema.js";
import { type Dialect, StoreError } from "./sql.js";

/** A migration that has been released is never edited: a change is a new one. */
const MIGRATIONS: Record<string, (dialect: Dialect) => Migration> = {
  "001-initial": initial,
  "002-standing-and-history": standingAndHistory,
};

const NEWER = "a newer version of admission-gate has written to this database; upgrade to open it";
const OLDER = "this database is of an older version; serving it once brings it up to date";

/** Kysely assumes that SQLite cannot roll back a schema change. It can, and a crash must not leave half of one. */
export class TransactionalSqliteAdapter extends SqliteAdapter {
  override get supportsTransactionalDdl(): boolean {
    return true;
  }

  /** The first write takes the file's lock, so two servers that start together migrate one after the other. */
  override async acquireMigrationLock(db: Kysely<unknown>): Promise<void> {
    await sql`update kysely_migration_lock set is_locked = 0`.execute(db);
  }
}

export async function migrate(db: Kysely<Schema>, dialect: Dialect): Promise<void> {
  const migrations = Object.fromEntries(Object.entries(MIGRATIONS).map(([name, make]) => [name, make(dialect)]));
  const { error } = await new Migrator({ db, provider: { getMigrations: async () => migrations } }).migrateToLatest();
  if (!error) return;
  if (!/previously executed migration .* is missing/.test(String(error))) throw error;
  throw new StoreError(NEWER);
}

/** For a reader, which cannot migrate. */
export async function checkVersion(db: Kysely<Schema>): Promise<void> {
  const { rows } = await sql<{ name: string }>`select name from kysely_migration`.execute(db);
  if (rows.some(({ name }) => !Object.hasOwn(MIGRATIONS, name))) throw new StoreError(NEWER);
  if (rows.length < Object.keys(MIGRATIONS).length) throw new StoreError(OLDER);
}
