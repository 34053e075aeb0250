import type { Kysely } from "kysely";
import type { Keys } from "./merged-lookups.js";
import type { Schema } from "./schema.js";
import { type NewRow, Sql, StoreError, type Table } from "./sql.js";
import { type Columns, type Compiled, described, type Prepared } from "./statement.js";

/** A statement has at most 65,535 parameters, and no table has 64 columns. */
const MAX_HELD_ROWS = 1000;

/** The database refused a statement that served several jobs, so it is not known which of them is at fault. */
export class SharedFailure extends StoreError {}

/** Looks up what a job is likely to need. The answers are remembered, so it decides nothing and may be skipped. */
export type ReadAhead = (sql: Sql) => Promise<unknown>;

/**
 * The writer's transaction. Nobody else can write while it holds the head, so a look-up stays true until this
 * transaction changes one of its tables. On PostgreSQL it can also share round trips between jobs.
 */
export class BatchSql extends Sql {
  /** How many changes have been made, or are held back. */
  writes = 0;
  /** Whether to read ahead and hold inserts back. On SQLite a statement costs too little for that to pay. */
  sharesRoundTrips = this.dialect === "postgres";
  readonly #remembered = new Map<Compiled, Map<string, Promise<readonly unknown[]>>>();
  readonly #held = new Map<Table, Columns[]>();
  #heldCount = 0;

  override lookUp<Args extends Keys, Row>(statement: Prepared<Args, Row>, keys: Args): Promise<readonly Row[]> {
    const compiled = this.compiled(statement);
    const answers = this.#remembered.get(compiled) ?? new Map();
    const key = JSON.stringify(keys);
    if (!answers.has(key)) this.#remembered.set(compiled, answers.set(key, super.lookUp(statement, keys)));
    return answers.get(key);
  }

  async readAhead(reads: ReadAhead[]): Promise<void> {
    if (!this.sharesRoundTrips || reads.length < 2) return;
    // All must end before the transaction does.
    const failed = (await Promise.allSettled(reads.map((read) => read(this)))).filter((read) => "reason" in read);
    const failure = failed.find(({ reason }) => reason instanceof StoreError);
    if (failure) throw shared(failure.reason);
  }

  override async insert<T extends Table>(table: T, row: NewRow<Schema[T]>): Promise<void> {
    if (!this.sharesRoundTrips) return super.insert(table, row);
    this.#changed([table]);
    this.#held.set(table, [...(this.#held.get(table) ?? []), row]);
    if (++this.#heldCount >= MAX_HELD_ROWS) await this.flush();
  }

  /** Inserts the rows that are held back, into all their tables, in one statement. */
  async flush(): Promise<void> {
    if (this.#heldCount === 0) return;
    let inserts = this.db as unknown as Kysely<Record<string, Columns>>;
    for (const [table, rows] of this.#held)
      inserts = inserts.with(`new_${table}`, (db) => db.insertInto(table as string).values(rows)) as typeof inserts;
    this.#held.clear();
    this.#heldCount = 0;
    const query = inserts.selectNoFrom(({ lit }) => lit(1).as("done")).compile();
    await super.execute(described(query), query.parameters).catch((error) => Promise.reject(shared(error)));
  }

  protected override execute<Row>(statement: Compiled<Row>, parameters: readonly unknown[]): Promise<Row[]> {
    const { tables, isWrite } = statement;
    if (isWrite) this.#changed(tables);
    const needsHeldRows = tables.some((table) => this.#held.has(table as Table));
    return needsHeldRows
      ? this.flush().then(() => super.execute(statement, parameters))
      : super.execute(statement, parameters);
  }

  #changed(tables: string[]): void {
    this.writes++;
    for (const lookUp of this.#remembered.keys())
      if (lookUp.tables.some((table) => tables.includes(table))) this.#remembered.delete(lookUp);
  }
}

/** A lost connection is nobody's fault, and trying again would only double the wait. */
function shared(error: StoreError): StoreError {
  const wasRefused = (error.cause as { severity?: string } | undefined)?.severity === "ERROR";
  return wasRefused ? new SharedFailure(error.message, { cause: error.cause }) : error;
}
