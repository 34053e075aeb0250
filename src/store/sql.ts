import type { Compilable, CompiledQuery, Kysely } from "kysely";
import { SECOND } from "../crypto/time.js";
import type { Schema } from "./schema.js";

export type Dialect = "sqlite" | "postgres";

/** What a connection is opened for. */
export type Use = "serving" | "reading" | "alone" | "scratch";

/** How long a write waits for another server's, or another program's. */
export const LOCK_WAIT = 5 * SECOND;

/** The database could not be opened, read or written. */
export class StoreError extends Error {
  readonly code = "storeUnavailable";
}

/** A query that is built once for each dialect, since building one costs more than SQLite takes to run it. */
export interface Prepared<Args, Row> {
  build(db: Kysely<Schema>, args: Args): Compilable<Row>;
  compiled: Partial<Record<Dialect, { query: CompiledQuery<Row>; names: (string | undefined)[] }>>;
}

/** `build` sees placeholders, so it must pass its arguments on as values and not compute with them. */
export function prepared<Args extends object, Row>(build: Prepared<Args, Row>["build"]): Prepared<Args, Row> {
  return { build, compiled: {} };
}

const PLACEHOLDER = "\0";
const placeholders = new Proxy({}, { get: (_, name) => `${PLACEHOLDER}${String(name)}` });

function compile<Args, Row>(
  statement: Prepared<Args, Row>,
  db: Kysely<Schema>,
): Prepared<Args, Row>["compiled"][Dialect] & object {
  const query = statement.build(db, placeholders as Args).compile();
  const isPlaceholder = (value: unknown): value is string => typeof value === "string" && value[0] === PLACEHOLDER;
  return { query, names: query.parameters.map((value) => (isPlaceholder(value) ? value.slice(1) : undefined)) };
}

type Table = keyof Schema;
type Columns = Record<string, unknown>;
type AnyTable = Kysely<Record<string, Columns>>;

/** One statement for each table and set of columns that the source names, so this stays small. */
const byShape = new Map<string, Prepared<Columns, unknown>>();

function shaped(shape: string, build: (db: AnyTable, args: Columns) => Compilable): Prepared<Columns, unknown> {
  if (!byShape.has(shape)) byShape.set(shape, prepared(build as unknown as Prepared<Columns, unknown>["build"]));
  return byShape.get(shape) as Prepared<Columns, unknown>;
}

const pick = (args: Columns, like: object): Columns =>
  Object.fromEntries(Object.keys(like).map((column) => [column, args[column]]));

/** A connection or a transaction. A failure of the database leaves it as a {@link StoreError}. */
export class Sql {
  /** How many statements have changed something. */
  writes = 0;
  /** The size of the text and bytes that those statements carried. */
  bytesWritten = 0;

  constructor(
    readonly db: Kysely<Schema>,
    readonly dialect: Dialect,
  ) {}

  async all<Args extends object, Row>(statement: Prepared<Args, Row>, args: Args): Promise<Row[]> {
    statement.compiled[this.dialect] ??= compile(statement, this.db);
    const { query, names } = statement.compiled[this.dialect] as ReturnType<typeof compile<Args, Row>>;
    const parameters = names.map((name, i) => (name === undefined ? query.parameters[i] : (args as Columns)[name]));
    if (query.query.kind !== "SelectQueryNode") {
      this.writes++;
      for (const value of parameters) {
        if (typeof value === "string" || value instanceof Uint8Array) this.bytesWritten += Buffer.byteLength(value);
      }
    }
    try {
      return (await this.db.executeQuery<Row>({ ...query, parameters })).rows;
    } catch (cause) {
      throw storeError(cause);
    }
  }

  async first<Args extends object, Row>(statement: Prepared<Args, Row>, args: Args): Promise<Row | undefined> {
    return (await this.all(statement, args))[0];
  }

  /** The rows whose columns equal those of `where`. */
  list<T extends Table>(table: T, where: Partial<Schema[T]>): Promise<Schema[T][]> {
    const statement = shaped(`select ${table} ${Object.keys(where)}`, (db, args) =>
      db
        .selectFrom(table as string)
        .selectAll()
        .where((row) => row.and(pick(args, where))),
    );
    return this.all(statement, where) as Promise<Schema[T][]>;
  }

  async find<T extends Table>(table: T, where: Partial<Schema[T]>): Promise<Schema[T] | undefined> {
    return (await this.list(table, where))[0];
  }

  /** A column that is left out is null. */
  async insert<T extends Table>(table: T, row: NewRow<Schema[T]>): Promise<void> {
    const statement = shaped(`insert ${table} ${Object.keys(row)}`, (db, args) =>
      db.insertInto(table as string).values(pick(args, row)),
    );
    await this.all(statement, row);
  }

  /** Inserts a row, or overwrites the one that has its key. */
  async put<T extends Table>(table: T, key: Partial<Schema[T]>, values: Partial<Schema[T]>): Promise<void> {
    const row = Object.assign({}, key, values);
    const statement = shaped(`put ${table} ${Object.keys(key)} ${Object.keys(values)}`, (db, args) =>
      db
        .insertInto(table as string)
        .values(pick(args, row))
        .onConflict((conflict) => conflict.columns(Object.keys(key)).doUpdateSet(pick(args, values))),
    );
    await this.all(statement, row);
  }

  /** `where` and `changes` must not name the same column. */
  async update<T extends Table>(table: T, where: Partial<Schema[T]>, changes: Partial<Schema[T]>): Promise<void> {
    const statement = shaped(`update ${table} ${Object.keys(where)} ${Object.keys(changes)}`, (db, args) =>
      db
        .updateTable(table as string)
        .set(pick(args, changes))
        .where((row) => row.and(pick(args, where))),
    );
    await this.all(statement, Object.assign({}, where, changes));
  }

  async remove<T extends Table>(table: T, where: Partial<Schema[T]>): Promise<void> {
    const statement = shaped(`delete ${table} ${Object.keys(where)}`, (db, args) =>
      db.deleteFrom(table as string).where((row) => row.and(pick(args, where))),
    );
    await this.all(statement, where);
  }
}

type Nullable<Row> = { [Column in keyof Row]: null extends Row[Column] ? Column : never }[keyof Row];
type NewRow<Row> = Omit<Row, Nullable<Row>> & Partial<Row>;

export function storeError(cause: unknown): StoreError {
  if (cause instanceof StoreError) return cause;
  const { message, code } = cause as NodeJS.ErrnoException;
  return new StoreError(`the database failed: ${message || code}`, { cause });
}

/** The database's own code for a failure. */
export function codeOf(error: unknown): string {
  return ((error instanceof StoreError ? error.cause : error) as NodeJS.ErrnoException | undefined)?.code ?? "";
}
