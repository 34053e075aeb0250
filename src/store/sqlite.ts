import { existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import Database from "better-sqlite3";
import { Kysely, sql as raw, type SqliteDatabase, SqliteDialect } from "kysely";
import { LRUCache } from "lru-cache";
import { LedgerFile } from "./ledger-file.js";
import { guarded, isDamage } from "./snapshot.js";
import { codeOf, LOCK_WAIT, type Shortcut, Sql, StoreError, storeError, type Use } from "./sql.js";

/** A file that cannot grow gives SQLITE_FULL, or one of the others under a quota. */
export const isDiskFull = (error: unknown): boolean => /^SQLITE_(FULL|IOERR_(WRITE|SHMSIZE))$/.test(codeOf(error));

const isLocked = (error: unknown): boolean => codeOf(error).startsWith("SQLITE_BUSY");

/** Tries again while another connection holds the lock. SQLite's own wait would block the whole process. */
export async function whenUnlocked<Result>(attempt: () => Result | Promise<Result>): Promise<Result> {
  const deadline = performance.now() + LOCK_WAIT;
  for (;;) {
    try {
      return await attempt();
    } catch (error) {
      if (!isLocked(error) || performance.now() > deadline) throw error;
      await sleep(2);
    }
  }
}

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
    throw isLocked(error) ? new StoreError(`${connection.name} is in use; stop the gate first`) : error;
  }
}

function openFile(file: string, use: Use): Database.Database {
  const connection = new Database(file, { readonly: use === "reading", timeout: use === "reading" ? LOCK_WAIT : 0 });
  try {
    if (use === "alone") lockOutOthers(connection);
    refuseIfRetired(connection, use);
    if (use === "serving") connection.pragma("journal_mode = WAL");
    connection.pragma("synchronous = FULL");
    // Index pages are rewritten by most commits. A longer log, of 32 MB, copies each of them back less often.
    connection.pragma("wal_autocheckpoint = 8000");
    // The log cannot be reused while an audit reads a snapshot. Afterwards it shrinks to this.
    connection.pragma(`journal_size_limit = ${64 * 1024 * 1024}`);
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

export interface SqliteConnection {
  sql: Sql;
  /** Starts watching the file, once it has its tables. No statement runs after it is found to be gone. */
  watch(): LedgerFile;
}

export function connectSqlite(path: string, use: Use): SqliteConnection {
  const connection = openFile(path, use);
  let file: LedgerFile | undefined;
  // Kysely prepares a statement each time that it runs one.
  const statements = new LRUCache<string, Database.Statement>({
    max: 500,
    // SQLite plans a statement anew each time that a bare LIMIT parameter is bound.
    memoMethod: (text) => connection.prepare(text.replaceAll("limit ?", "limit ? + 0")),
  });
  const prepare = (text: string): Database.Statement => {
    file?.refuseIfLost();
    return statements.memo(text);
  };
  const shortcut: Shortcut = (text, parameters, inTransaction) => {
    // There is one connection, so a read from outside an open transaction must wait, or it would see what is not committed.
    if (connection.inTransaction !== inTransaction) return undefined;
    const statement = prepare(text);
    if (statement.reader) return statement.all(...parameters);
    statement.run(...parameters);
    return [];
  };
  const database: SqliteDatabase = {
    prepare,
    close: () => connection.close(),
    get inTransaction(): boolean {
      return connection.inTransaction;
    },
  };
  return {
    sql: new Sql(new Kysely({ dialect: new SqliteDialect({ database }) }), "sqlite", shortcut),
    watch: () => (file ??= new LedgerFile(connection)),
  };
}
