import type { Compilable, Kysely } from "kysely";
import { SECOND } from "../crypto/time.js";
import { type Keys, MergedLookups } from "./merged-lookups.js";
import type { Schema } from "./schema.js";
import {
  type Columns,
  type Compiled,
  compile,
  type Dialect,
  described,
  type Prepared,
  parametersOf,
  prepared,
} from "./statement.js";

export { type Dialect, type Prepared, prepared };

/** What a connection is opened for. */
export type Use = "serving" | "reading" | "alone" | "scratch";

/** How long a write waits for another server's, or another program's. */
export const LOCK_WAIT = 5 * SECOND;

/** The database could not be opened, read or written. */
export class StoreError extends Error {
  readonly code = "storeUnavailable";
}

export type Table = keyof Schema;
type AnyTable = Kysely<Record<string, Columns>>;

/** One statement for each table and set of columns that the source names, so this stays small. */
const byShape = new Map<string, Prepared<Columns, unknown>>();

/** `where` holds the columns that pick its rows. */
function shaped(
  shape: string,
  where: object,
  build: (db: AnyTable, args: Columns) => Compilable,
): Prepared<Columns, unknown> {
  const key = `${shape} ${Object.keys(where)}`;
  const statement =
    byShape.get(key) ?? prepared(build as unknown as Prepared<Columns, unknown>["build"], Object.keys(where));
  byShape.set(key, statement);
  return statement;
}

/** One value is kept for each column, so a statement cannot both pick rows by a column and change it. */
function together(where: object, changes: object): Columns {
  const both = Object.keys(changes).find((column) => column in where);
  if (both) throw new Error(`${both} is both matched and changed`);
  return Object.assign({}, where, changes) as Columns;
}

const pick = (args: Columns, like: object): Columns =>
  Object.fromEntries(Object.keys(like).map((column) => [column, args[column]]));

/** Runs a statement on SQLite at once, which saves more than most statements cost. Undefined if it has to wait its turn. */
export type Shortcut = (text: string, parameters: readonly unknown[], inTransaction: boolean) => unknown[] | undefined;

/** A connection or a transaction. A failure of the database leaves it as a {@link StoreError}. */
export class Sql {
  #merged: MergedLookups | undefined;

  constructor(
    /** A write must not run queries on this directly, since it would miss the rows that its batch holds back. */
    readonly db: Kysely<Schema>,
    readonly dialect: Dialect,
    public shortcut?: Shortcut,
  ) {}

  all<Args extends object, Row>(statement: Prepared<Args, Row>, args: Args): Promise<Row[]> {
    return this.execute(this.compiled(statement), args);
  }

  /** For the few small reads that most requests make. The rows may be shared with other callers. */
  lookUp<Args extends Keys, Row>(statement: Prepared<Args, Row>, keys: Args): Promise<readonly Row[]> {
    if (this.dialect === "sqlite") return this.all(statement, keys);
    this.#merged ??= new MergedLookups(this.all.bind(this));
    return this.#merged.lookUp(statement, keys);
  }

  /** For a query whose shape changes from call to call. */
  run<Row>(build: (db: Kysely<Schema>) => Compilable<Row>): Promise<Row[]> {
    return this.execute(described(build(this.db).compile()), {});
  }

  protected compiled<Args, Row>(statement: Prepared<Args, Row>): Compiled<Row> {
    const compiled = statement.compiled[this.dialect] ?? compile(statement, this.db, this.dialect);
    statement.compiled[this.dialect] = compiled;
    return compiled;
  }

  protected async execute<Row>(statement: Compiled<Row>, args: object): Promise<Row[]> {
    const [{ query }, parameters] = [statement, parametersOf(statement, args)];
    try {
      const rows = this.shortcut?.(query.sql, parameters, this.db.isTransaction) as Row[] | undefined;
      return rows ?? (await this.db.executeQuery<Row>({ ...query, parameters })).rows;
    } catch (cause) {
      throw storeError(cause);
    }
  }

  async first<Args extends object, Row>(statement: Prepared<Args, Row>, args: Args): Promise<Row | undefined> {
    return (await this.all(statement, args))[0];
  }

  /** The rows whose columns equal those of `where`. */
  async list<T extends Table>(table: T, where: Partial<Schema[T]>): Promise<Schema[T][]> {
    const statement = shaped(`select ${table}`, where, (db, args) =>
      db
        .selectFrom(table as string)
        .selectAll()
        .where((row) => row.and(pick(args, where))),
    );
    return [...(await this.select(statement, where))] as Schema[T][];
  }

  protected select(statement: Prepared<Columns, unknown>, where: Columns): Promise<readonly unknown[]> {
    return this.all(statement, where);
  }

  async find<T extends Table>(table: T, where: Partial<Schema[T]>): Promise<Schema[T] | undefined> {
    return (await this.list(table, where))[0];
  }

  /** A column that is left out is null. */
  async insert<T extends Table>(table: T, row: NewRow<Schema[T]>): Promise<void> {
    const statement = shaped(`insert ${table}`, row, (db, args) =>
      db.insertInto(table as string).values(pick(args, row)),
    );
    await this.all(statement, row);
  }

  /** Inserts a row, or overwrites the one that has its key. */
  async put<T extends Table>(table: T, key: Partial<Schema[T]>, values: Partial<Schema[T]>): Promise<void> {
    const row = together(key, values);
    const statement = shaped(`put ${table} ${Object.keys(values)}`, key, (db, args) =>
      db
        .insertInto(table as string)
        .values(pick(args, row))
        .onConflict((conflict) => conflict.columns(Object.keys(key)).doUpdateSet(pick(args, values))),
    );
    await this.all(statement, row);
  }

  async update<T extends Table>(table: T, where: Partial<Schema[T]>, changes: Partial<Schema[T]>): Promise<void> {
    const statement = shaped(`update ${table} ${Object.keys(changes)}`, where, (db, args) =>
      db
        .updateTable(table as string)
        .set(pick(args, changes))
        .where((row) => row.and(pick(args, where))),
    );
    await this.all(statement, together(where, changes));
  }

  async remove<T extends Table>(table: T, where: Partial<Schema[T]>): Promise<void> {
    const statement = shaped(`delete ${table}`, where, (db, args) =>
      db.deleteFrom(table as string).where((row) => row.and(pick(args, where))),
    );
    await this.all(statement, where);
  }
}

type Nullable<Row> = { [Column in keyof Row]: null extends Row[Column] ? Column : never }[keyof Row];
export type NewRow<Row> = Omit<Row, Nullable<Row>> & Partial<Row>;

export function storeError(cause: unknown): StoreError {
  if (cause instanceof StoreError) return cause;
  const { message, code } = cause as NodeJS.ErrnoException;
  return new StoreError(`the database failed: ${message || code}`, { cause });
}

/** The database's own code for a failure. */
export function codeOf(error: unknown): string {
  return ((error instanceof StoreError ? error.cause : error) as NodeJS.ErrnoException | undefined)?.code ?? "";
}
