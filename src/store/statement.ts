import type { Compilable, CompiledQuery, Kysely } from "kysely";
import { type Schema, TABLE_KEYS } from "./schema.js";

export type Dialect = "sqlite" | "postgres";

export interface Compiled<Row = unknown> {
  query: CompiledQuery<Row>;
  /** For each parameter, the argument that fills it. Undefined for a constant. */
  names: (string | undefined)[];
  /** The tables that its text names. */
  tables: string[];
  /** Columns that, in every row that it touches, equal the arguments of the same names. */
  matched: string[];
  isWrite: boolean;
}

/** A query that is built once for each dialect, since building one costs more than SQLite takes to run it. */
export interface Prepared<Args, Row> {
  build(db: Kysely<Schema>, args: Args, dialect: Dialect): Compilable<Row>;
  matched: string[];
  compiled: Partial<Record<Dialect, Compiled<Row>>>;
}

/**
 * `build` sees placeholders, so it must pass its arguments on as values and not compute with them. Naming a column in
 * `matched` promises that the statement touches only rows in which it equals the argument of that name.
 */
export function prepared<Args extends object, Row>(
  build: Prepared<Args, Row>["build"],
  matched: string[] = [],
): Prepared<Args, Row> {
  return { build, matched, compiled: {} };
}

const PLACEHOLDER = "\0";
const placeholders = new Proxy({}, { get: (_, name) => `${PLACEHOLDER}${String(name)}` });
const isPlaceholder = (value: unknown): value is string => typeof value === "string" && value[0] === PLACEHOLDER;

export function compile<Args, Row>(
  { build, matched }: Prepared<Args, Row>,
  db: Kysely<Schema>,
  dialect: Dialect,
): Compiled<Row> {
  const query = build(db, placeholders as Args, dialect).compile();
  const names = query.parameters.map((value) => (isPlaceholder(value) ? value.slice(1) : undefined));
  return { ...described(query), names, matched };
}

/** For a query that holds its own values. */
export function described<Row>(query: CompiledQuery<Row>): Compiled<Row> {
  const tables = [...new Set(query.sql.match(/\w+/g))].filter((word) => Object.hasOwn(TABLE_KEYS, word));
  return { query, names: [], tables, matched: [], isWrite: query.query.kind !== "SelectQueryNode" };
}

export type Columns = Record<string, unknown>;

export function parametersOf({ query, names }: Compiled, args: object): unknown[] {
  return query.parameters.map((constant, i) => (names[i] === undefined ? constant : (args as Columns)[names[i]]));
}
