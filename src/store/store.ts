import { BatchSql } from "./batch-sql.js";
import { DiskReserve } from "./disk-reserve.js";
import type { LedgerFile } from "./ledger-file.js";
import { migrate, pendingMigrations } from "./migrate.js";
import { copyAtSameVersion } from "./older-version.js";
import { inSnapshot } from "./snapshot.js";
import { Sql, storeError, type Use } from "./sql.js";
import { connectSqlite, whenUnlocked } from "./sqlite.js";

export interface Store {
  /** A SQLite file or a PostgreSQL URL, which may hold a password. */
  location: string;
  /** Sees only what is committed. On SQLite it waits for a batch, so a job reads through its own transaction. */
  reads: Sql;
  writes: Sql;
  /** For the one writer. Resolves once the transaction is durable. */
  transact<Result>(run: (transaction: BatchSql) => Promise<Result>): Promise<Result>;
  /** These two are absent on PostgreSQL. */
  file?: LedgerFile;
  reserve?: DiskReserve;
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
  try {
    return await (isPostgres(location) ? openPostgresStore(location) : whenUnlocked(() => openSqliteStore(location)));
  } catch (cause) {
    throw storeError(cause);
  }
}

async function openPostgresStore(location: string): Promise<Store> {
  // A migration may take longer than a serving connection waits for an answer.
  await (await openAlone(location)).close();
  const [writes, reads] = await Promise.all([connect(location, "serving", 2), connect(location, "serving", 8)]);
  return {
    ...{ location, writes, reads },
    transact: (run) => inTransaction(writes, run),
    close: async () => void (await Promise.all([writes.db.destroy(), reads.db.destroy()])),
  };
}

async function openSqliteStore(location: string): Promise<Store> {
  const { sql, watch } = connectSqlite(location, "serving");
  try {
    await migrate(sql);
    const [file, reserve] = [watch(), await DiskReserve.beside(location)];
    return {
      // A second connection would lose its cache at each commit. A batch never yields, so reads hardly wait for it.
      ...{ location, writes: sql, reads: sql, file, reserve },
      async transact(run) {
        const result = await whenUnlocked(() => {
          file.check();
          return inTransaction(sql, run);
        });
        file.checkAfterCommit();
        return result;
      },
      close: async () => void (await Promise.all([sql.db.destroy(), reserve.close()])),
    };
  } catch (error) {
    await sql.db.destroy();
    throw error;
  }
}

function inTransaction<Result>(
  { db, dialect, shortcut }: Sql,
  run: (transaction: BatchSql) => Promise<Result>,
): Promise<Result> {
  return db.transaction().execute(async (transaction) => {
    const sql = new BatchSql(transaction, dialect, shortcut);
    try {
      const result = await run(sql);
      await sql.flush();
      return result;
    } finally {
      // A statement that comes late must fail, and not join the next transaction.
      sql.shortcut = undefined;
    }
  });
}

/**
 * Opens a database that exists, and never changes it. One of an older version is read through an upgraded copy, since
 * it may be a backup, or still in use by that version.
 */
export async function openReadOnly(location: string): Promise<OpenSql> {
  let isCurrent = false;
  const stored = await openOne(location, "reading", async ({ db }) => {
    isCurrent = (await pendingMigrations(db)).length === 0;
  });
  if (isCurrent) return stored;
  return openOne("", "scratch", async (copy) => {
    await inSnapshot(stored.sql, (snapshot) => copyAtSameVersion(snapshot, copy));
    await migrate(copy);
  }).finally(stored.close);
}

/** Opens or makes a database, for a copy to or from it. A SQLite file is then closed to every other process. */
export function openAlone(location: string): Promise<OpenSql> {
  return openOne(location, "alone");
}

/** Empty tables in a nameless file, which SQLite removes however the process ends. */
export function openScratch(): Promise<OpenSql> {
  return openOne("", "scratch");
}

async function openOne(location: string, use: Use, prepare: (sql: Sql) => Promise<void> = migrate): Promise<OpenSql> {
  let opened: Sql | undefined;
  try {
    const sql = await connect(location, use, 1);
    opened = sql;
    await prepare(sql);
    return { sql, close: () => sql.db.destroy() };
  } catch (cause) {
    await opened?.db.destroy();
    throw storeError(cause);
  }
}

async function connect(location: string, use: Use, poolSize: number): Promise<Sql> {
  if (!isPostgres(location)) return connectSqlite(location, use).sql;
  const { connectPostgres } = await import("./postgres.js");
  return new Sql(connectPostgres(location, use, poolSize), "postgres");
}
