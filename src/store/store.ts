import { Kysely, PostgresDialect } from "kysely";
import { SECOND } from "../crypto/time.js";
import { checkVersion, migrate } from "./migrate.js";
import type { Schema } from "./schema.js";
import { Sql, storeError } from "./sql.js";
import { connectSqlite, type Use } from "./sqlite.js";

export interface Store {
  /** Sees only what is committed. On SQLite it waits for a batch, so a job reads through its own transaction. */
  reads: Sql;
  /** For the one writer. */
  writes: Sql;
  close(): Promise<void>;
}

/** One connection, for a command that runs beside the gate or without it. */
export interface OpenSql {
  sql: Sql;
  close(): Promise<void>;
}

export const isPostgres = (location: string): boolean => /^postgres(ql)?:\/\//.test(location);

/** Opens a SQLite file or a PostgreSQL URL, and brings its tables up to date. */
export async function openStore(location: string): Promise<Store> {
  const opened: Sql[] = [];
  const close = async (): Promise<void> => void (await Promise.all(opened.map(({ db }) => db.destroy())));
  try {
    const writes = await connect(location, "serving", 2);
    opened.push(writes);
    await migrate(writes.db, writes.dialect);
    // A second SQLite connection would lose its cache at each commit. A batch never yields, so reads hardly wait for it.
    if (writes.dialect === "sqlite") return { writes, reads: writes, close };
    const reads = await connect(location, "serving", 8);
    opened.push(reads);
    return { writes, reads, close };
  } catch (cause) {
    await close();
    throw storeError(cause);
  }
}

/** Opens a database that exists, in a way that the database itself keeps from writing. */
export function openReadOnly(location: string): Promise<OpenSql> {
  return openOne(location, "reading");
}

/** Opens or makes a database, for a copy to or from it. A SQLite file is then closed to every other process. */
export function openAlone(location: string): Promise<OpenSql> {
  return openOne(location, "alone");
}

/** Empty tables in a nameless file, which SQLite removes however the process ends. */
export function openScratch(): Promise<OpenSql> {
  return openOne("", "scratch");
}

async function openOne(location: string, use: Use): Promise<OpenSql> {
  let opened: Sql | undefined;
  try {
    const sql = await connect(location, use, 1);
    opened = sql;
    await (use === "reading" ? checkVersion(sql.db) : migrate(sql.db, sql.dialect));
    return { sql, close: () => sql.db.destroy() };
  } catch (cause) {
    await opened?.db.destroy();
    throw storeError(cause);
  }
}

async function connect(location: string, use: Use, poolSize: number): Promise<Sql> {
  return isPostgres(location)
    ? new Sql(await connectPostgres(location, use, poolSize), "postgres")
    : new Sql(connectSqlite(location, use), "sqlite");
}

async function connectPostgres(url: string, use: Use, poolSize: number): Promise<Kysely<Schema>> {
  const { Pool, TypeOverrides, types } = await import("pg");
  const overrides = new TypeOverrides();
  overrides.setTypeParser(types.builtins.INT8, Number);
  const pool = new Pool({
    connectionString: url,
    max: poolSize,
    types: overrides,
    connectionTimeoutMillis: 5 * SECOND,
    keepAlive: true,
    lock_timeout: 10 * SECOND,
    // A server that freezes or is cut off while it holds the ledger's head must not stop the others.
    idle_in_transaction_session_timeout: use === "reading" ? undefined : 10 * SECOND,
    options: use === "reading" ? "-c default_transaction_read_only=on" : "-c synchronous_commit=on",
  });
  // A lost connection fails the query that next uses it. Unheard, its event would end the process.
  const ignore = (): void => {};
  pool.on("error", ignore).on("connect", (client) => client.on("error", ignore));
  return new Kysely({ dialect: new PostgresDialect({ pool }) });
}
