import { sql as raw, type SqlBool } from "kysely";
import { type Schema, TABLE_KEYS } from "./schema.js";
import { codeOf, Sql, StoreError, storeError } from "./sql.js";

// Reading a whole database, perhaps while a gate writes to it.

/** Runs `read` on the database as it stood at the first query. It blocks no writer. */
export async function inSnapshot<Result>(sql: Sql, read: (snapshot: Sql) => Promise<Result>): Promise<Result> {
  if (sql.db.isTransaction) return read(sql);
  const transaction = await guarded(sql.db.startTransaction().setAccessMode("read only").execute());
  try {
    return await read(new Sql(transaction, sql.dialect));
  } finally {
    await guarded(transaction.rollback().execute());
  }
}

/** For a query that does not go through {@link Sql}. */
export function guarded<Result>(query: Promise<Result>): Promise<Result> {
  return query.catch((cause: unknown) => Promise.reject(storeError(cause)));
}

/** Rows can be large, so a page is short. */
const PAGE_SIZE = 128;

/** A table in the order of its key. That order is the database's own: for text, the two databases differ. */
export async function* pagesOf<Table extends keyof Schema>(
  sql: Sql,
  table: Table,
  columns = TABLE_KEYS[table],
): AsyncGenerator<Schema[Table][]> {
  const key = raw.join(columns.map(raw.ref));
  for (let after = raw<SqlBool>`true`; ; ) {
    const page = raw<
      Schema[Table]
    >`select * from ${raw.table(table)} where ${after} order by ${key} limit ${PAGE_SIZE}`;
    const { rows } = await guarded(page.execute(sql.db));
    const last = rows.at(-1);
    if (!last) return;
    yield rows;
    after = raw`(${key}) > (${raw.join(columns.map((column) => last[column]))})`;
  }
}

export async function countRows(sql: Sql, table: keyof Schema): Promise<number> {
  const count = raw<{ count: number }>`select count(*) as count from ${raw.table(table)}`;
  return (await guarded(count.execute(sql.db))).rows[0]?.count ?? 0;
}

/** What SQLite finds wrong with its own file, such as an index that disagrees with its table. */
export async function fileDamage({ db, dialect }: Sql): Promise<string | undefined> {
  if (dialect !== "sqlite") return undefined;
  const { rows } = await guarded(raw<{ integrity_check: string }>`pragma integrity_check(1)`.execute(db));
  return rows.map((row) => row.integrity_check).find((finding) => finding !== "ok");
}

/** A bad file, or a missing table or column, in SQLite's codes and then PostgreSQL's. */
const DAMAGE = /^(SQLITE_(CORRUPT.*|NOTADB|ERROR)|XX00[12]|42P01|42703)$/;

/** True when the database answered and is broken, as against one that could not be reached. */
export function isDamage(error: unknown): boolean {
  return error instanceof StoreError && DAMAGE.test(codeOf(error));
}
