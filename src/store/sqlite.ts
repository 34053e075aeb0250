import { existsSync } from "node:fs";
import Database from "better-sqlite3";
import { Kysely, sql as raw, type SqliteDatabase, SqliteDialect } from "kysely";
import { LRUCache } from "lru-cache";
import { SECOND } from "../crypto/time.js";
import { TransactionalSqliteAdapter } from "./migrate.js";
import type { Schema } from "./schema.js";
import { guarded, isDamage } from "./snapshot.js";
import { type Sql, StoreError, storeError } from "./sql.js";

export type Use = "serving" | "reading" | "alone" | "scratch";

/** A copy that went on taking entries would fork the ledger, so the file's `user_version` says when it must not. */
const RETIRED = { backup: 1, moved: 2 } as const;

export async function retire({ db }: Sql, why: keyof typeof RETIRED): Promise<void> {
  await guarded(raw`pragma user_version = ${raw.lit(RETIRED[why])}`.execute(db));
}

function refuseIfRetired(connection: Database.Database, use: Use): void {
  const mark = connection.pragma("user_version", { simple: true });
  if (mark === RETIRED.moved) {
    throw new StoreError(`the ledger in ${connection.name} was moved to PostgreSQL; name that database in gate.yaml`);
  }
  if (mark === RETIRED.backup && use !== "reading") {
    throw new StoreError(`${connection.name} is a backup; put it to use with: admission-gate restore`);
  }
}

/** In WAL mode every open connection holds a shared lock, so this fails even against a gate that is idle. */
function lockOutOthers(connection: Database.Database): void {
  connection.pragma("locking_mode = EXCLUSIVE");
  try {
    connection.exec("begin exclusive; commit");
  } catch (error) {
    const isBusy = (error as NodeJS.ErrnoException).code === "SQLITE_BUSY";
    throw isBusy ? new StoreError(`${connection.name} is in use; stop the gate first`) : error;
  }
}

function openFile(file: string, use: Use): Database.Database {
  const connection = new Database(file, { readonly: use === "reading", timeout: use === "alone" ? 0 : 5 * SECOND });
  try {
    if (use === "alone") lockOutOthers(connection);
    refuseIfRetired(connection, use);
    if (use === "serving") connection.pragma("journal_mode = WAL");
    connection.pragma("synchronous = FULL");
    // Index pages are rewritten by most commits. A longer log, of 32 MB, copies each of them back less often.
    connection.pragma("wal_autocheckpoint = 8000");
    return connection;
  } catch (error) {
    connection.close();
    throw error;
  }
}

/** Throws if another process has the file open. One that is absent or broken is in nobody's use. */
export function refuseIfInUse(file: string): void {
  try {
    if (existsSync(file)) openFile(file, "alone").close();
  } catch (cause) {
    const error = storeError(cause);
    if (!isDamage(error)) throw error;
  }
}

class Sqlite extends SqliteDialect {
  override createAdapter(): TransactionalSqliteAdapter {
    return new TransactionalSqliteAdapter();
  }
}

export function connectSqlite(file: string, use: Use): Kysely<Schema> {
  const connection = openFile(file, use);
  // Kysely prepares a statement each time that it runs one.
  const statements = new LRUCache<string, Database.Statement>({
    max: 500,
    // SQLite plans a statement anew each time that a bare LIMIT parameter is bound.
    memoMethod: (text) => connection.prepare(text.replaceAll("limit ?", "limit ? + 0")),
  });
  const database: SqliteDatabase = {
    prepare: (text) => statements.memo(text),
    close: () => connection.close(),
    get inTransaction(): boolean {
      return connection.inTransaction;
    },
  };
  return new Kysely({ dialect: new Sqlite({ database }) });
}
