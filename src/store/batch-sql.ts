import { sql as raw } from "kysely";
import type { Keys } from "./merged-lookups.js";
import { isKey, mayOverlap, type Reach, shareTable } from "./reach.js";
import type { Schema } from "./schema.js";
import { codeOf, type NewRow, Sql, StoreError, type Table } from "./sql.js";
import { type Columns, type Compiled, described, type Prepared } from "./statement.js";

/** A statement has at most 65,535 parameters, and no table has 64 columns. */
const MAX_HELD_ROWS = 1000;
/** Each change looks through them, so a write that reads a great deal starts afresh now and then. */
const MAX_REMEMBERED = 1000;

interface Remembered extends Reach {
  rows: Promise<readonly unknown[]>;
}

/** The database refused a statement that served several jobs, so it is not known which of them is at fault. */
export class SharedFailure extends StoreError {}

/** Looks up what a job is likely to need. The answers are remembered, so it decides nothing and may be skipped. */
export type ReadAhead = (sql: Sql) => Promise<unknown>;

/**
 * The writer's transaction. Nobody else can write while it holds the head, so a look-up stays true until this
 * transaction changes a row that it could reach. On PostgreSQL it can also share round trips between jobs.
 * A job must await each change before its next statement.
 */
export class BatchSql extends Sql {
  /** How many changes have been made, or are held back. */
  writes = 0;
  /** Whether to read ahead and hold inserts back. On SQLite a statement costs too little for that to pay. */
  sharesRoundTrips = this.dialect === "postgres";
  readonly #remembered = new Map<Compiled, Map<string, Remembered>>();
  readonly #held: Reach[] = [];
  #isReadingAhead = false;

  override lookUp<Args extends Keys, Row>(statement: Prepared<Args, Row>, args: Args): Promise<readonly Row[]> {
    const compiled = this.compiled(statement);
    const answers = this.#remembered.get(compiled) ?? new Map<string, Remembered>();
    const key = JSON.stringify(args);
    const known = answers.get(key);
    if (known) return known.rows as Promise<readonly Row[]>;
    const rows = this.#isReadingAhead ? super.lookUp(statement, args) : this.all(statement, args);
    if (answers.size >= MAX_REMEMBERED) answers.clear();
    this.#remembered.set(
      compiled,
      answers.set(key, { tables: compiled.tables, matched: compiled.matched, args, rows }),
    );
    return rows;
  }

  async readAhead(reads: ReadAhead[]): Promise<void> {
    if (!this.sharesRoundTrips || reads.length < 2) return;
    this.#isReadingAhead = true;
    // All must end before the transaction does.
    const failed = (await Promise.allSettled(reads.map((read) => read(this)))).filter((read) => "reason" in read);
    this.#isReadingAhead = false;
    const failure = failed.find(({ reason }) => reason instanceof StoreError);
    if (failure) throw shared(failure.reason);
  }

  override async insert<T extends Table>(table: T, row: NewRow<Schema[T]>): Promise<void> {
    if (!this.sharesRoundTrips) return super.insert(table, row);
    const reach = { tables: [table], matched: Object.keys(row), args: row };
    this.#noteChange(reach);
    if (this.#held.push(reach) >= MAX_HELD_ROWS) await this.flush();
  }

  /** Inserts the rows that are held back, into all their tables, in one statement. */
  async flush(): Promise<void> {
    const held = this.#held.splice(0);
    if (held.length === 0) return;
    const inserts = [...new Set(held.flatMap(({ tables }) => tables))].map((table) => {
      const rows = held.flatMap(({ tables, args }) => (tables.includes(table) ? [args] : []));
      return raw`${raw.id(`new_${table}`)} as (${this.db.insertInto(table as Table).values(rows)})`;
    });
    const query = raw`with ${raw.join(inserts)} select 1`.compile(this.db);
    await super.execute(described(query), {}).catch((error) => Promise.reject(shared(error)));
  }

  protected override select(statement: Prepared<Columns, unknown>, where: Columns): Promise<readonly unknown[]> {
    return Object.values(where).every(isKey)
      ? this.lookUp(statement as Prepared<Keys, unknown>, where as Keys)
      : this.all(statement, where);
  }

  protected override execute<Row>(statement: Compiled<Row>, args: object): Promise<Row[]> {
    const reach = { tables: statement.tables, matched: statement.matched, args };
    if (statement.isWrite) this.#noteChange(reach);
    const run = (): Promise<Row[]> => super.execute(statement, args);
    return this.#held.some((row) => mayOverlap(reach, row)) ? this.flush().then(run) : run();
  }

  #noteChange(change: Reach): void {
    this.writes++;
    for (const [statement, answers] of this.#remembered) {
      if (!shareTable(statement, change)) continue;
      for (const [key, answer] of answers) if (mayOverlap(answer, change)) answers.delete(key);
    }
  }
}

/** The classes of PostgreSQL's error codes that end a session. */
const CONNECTION_ENDED = /^(08|57P|25P03)/;

/** A lost connection is nobody's fault, and trying again would only double the wait. */
function shared(error: StoreError): StoreError {
  const wasRefused = "severity" in Object(error.cause) && !CONNECTION_ENDED.test(codeOf(error));
  return wasRefused ? new SharedFailure(error.message, { cause: error.cause }) : error;
}
