import Database from "better-sqlite3";
import { Kysely, PostgresDialect, type SqliteDatabase, SqliteDialect } from "kysely";
import { LRUCache } from "lru-cache";
import { SECOND } from "../crypto/time.js";
import { checkVersion, migrate, TransactionalSqliteAdapter } from "./migrate.js";
import type { Schema } from "./schema.js";
import { type Dialect, Sql, storeError } from "./sql.js";

export interface Store {
  /** Sees only what is committed. */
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
  const dialect: Dialect = isPostgres(location) ? "postgres" : "sqlite";
  const opened: Kysely<Schema>[] = [];
  const close = async (): Promise<void> => void (await Promise.all(opened.map((db) => db.destroy())));
  const connect = async (poolSize: number): Promise<Sql> => {
    const db = dialect === "postgres" ? await connectPostgres(location, poolSize) : overSqlite(durable(location));
    opened.push(db);
    return new Sql(db, dialect);
  };
  try {
    const writes = await connect(2);
    await migrate(writes.db, dialect);
    return { writes, reads: await connect(8), close };
  } catch (cause) {
    await close();
    throw storeError(cause);
  }
}

/** Opens a database that exists, in a way that the database itself keeps from writing. */
export async function openReadOnly(location: string): Promise<OpenSql> {
  return opening(async () => {
    if (isPostgres(location)) return new Sql(await connectPostgres(location, 1, READ_ONLY), "postgres");
    return new Sql(overSqlite(new Database(location, { readonly: true, timeout: 5 * SECOND })), "sqlite");
  }, checkVersion);
}

/** Empty tables in a nameless file, which SQLite removes however the process ends. */
export function openScratch(): Promise<OpenSql> {
  return opening(
    async () => new Sql(overSqlite(new Database("")), "sqlite"),
    (db) => migrate(db, "sqlite"),
  );
}

async function opening(connect: () => Promise<Sql>, prepare: (db: Kysely<Schema>) => Promise<void>): Promise<OpenSql> {
  let db: Kysely<Schema> | undefined;
  try {
    const sql = await connect();
    db = sql.db;
    await prepare(db);
    return { sql, close: () => sql.db.destroy() };
  } catch (cause) {
    await db?.destroy();
    throw storeError(cause);
  }
}

class Sqlite extends SqliteDialect {
  override createAdapter(): TransactionalSqliteAdapter {
    return new TransactionalSqliteAdapter();
  }
}

function durable(file: string): Database.Database {
  const connection = new Database(file, { timeout: 5 * SECOND });
  connection.pragma("journal_mode = WAL");
  connection.pragma("synchronous = FULL");
  return connection;
}

function overSqlite(connection: Database.Database): Kysely<Schema> {
  // Kysely prepares a statement each time that it runs one.
  const statements = new LRUCache<string, Database.Statement>({
    max: 500,
    memoMethod: (text) => connection.prepare(text),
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

const DURABLE = "-c synchronous_commit=on";
const READ_ONLY = "-c default_transaction_read_only=on";

async function connectPostgres(url: string, poolSize: number, options = DURABLE): Promise<Kysely<Schema>> {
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
    options,
  });
  // A lost connection fails the query that next uses it. Unheard, its event would end the process.
  const ignore = (): void => {};
  pool.on("error", ignore).on("connect", (client) => client.on("error", ignore));
  return new Kysely({ dialect: new PostgresDialect({ pool }) });
}
