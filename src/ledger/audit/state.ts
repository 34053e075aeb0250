import { isDeepStrictEqual } from "node:util";
import { sql as raw } from "kysely";
import { canonicalJson } from "../../crypto/json.js";
import type { KeyHistory } from "../../crypto/key-history.js";
import { bounded } from "../../signals/input.js";
import { STATE_KEYS, type State } from "../../store/schema.js";
import { countRows, pagesOf } from "../../store/snapshot.js";
import { type Sql, StoreError } from "../../store/sql.js";
import { openScratch } from "../../store/store.js";
import { LedgerFault, type StoredRecord } from "../records.js";
import { auditFor, type LedgerRules, project } from "../rules.js";
import { RequestAudit } from "./requests.js";

type Table = keyof State;
type Row = Record<string, unknown>;

/** Called between rows, so that other work can run. It throws to stop the audit. */
export type Pause = () => Promise<void>;

/** The tables as the entries alone make them, in a scratch file, so that memory does not grow with the ledger. */
export class RebuiltState {
  /** How many entries have been applied. */
  size = 0;

  private constructor(
    private readonly sql: Sql,
    private readonly rules: LedgerRules,
    private readonly requests: RequestAudit,
    private readonly entries: Sql,
    readonly close: () => Promise<void>,
  ) {}

  /** `entries` is where the entries can be read again. Without it, they are copied to the scratch file as they pass. */
  static async open(keys: KeyHistory, rules: LedgerRules, entries?: Sql): Promise<RebuiltState> {
    const { sql, close } = await openScratch();
    // Nothing here is kept, so one transaction that never commits saves a commit for each row.
    await raw`begin`.execute(sql.db);
    return new RebuiltState(sql, rules, await RequestAudit.open(keys, sql), entries ?? sql, close);
  }

  /** Throws a {@link LedgerFault} unless the entry was asked for, and can follow from those before it. */
  apply(record: StoredRecord): Promise<void> {
    return this.replay(record, async () => {
      const audit = auditFor(this.rules, record);
      await this.requests.check(record, audit);
      const problem = (await audit.problem?.(record, this.sql)) ?? (await this.rules.problemWithRole(record, this.sql));
      if (problem) throw new LedgerFault(problem, record.entry.index);
    });
  }

  /** Makes the entry's change to the tables, after `check` if one is given. */
  async replay(record: StoredRecord, check?: () => Promise<void>): Promise<void> {
    try {
      await check?.();
      await project(this.rules, this.sql, record, this.entries);
      if (this.entries === this.sql) await this.#keep(record);
      this.size++;
    } catch (error) {
      if (!isCausedByEntry(error)) throw error;
      throw new LedgerFault(`it cannot follow from the entries before it (${(error as Error).message})`, this.size);
    }
  }

  /** Each row is looked up by its key, so it does not matter how either database sorts text. */
  async compareWith(stored: Sql, pause?: Pause): Promise<void> {
    for (const table of Object.keys(STATE_KEYS) as Table[]) {
      for await (const [row, rebuilt] of paired(table, stored, this.sql, pause)) compareRow(table, row, rebuilt);
      if ((await countRows(stored, table)) === (await countRows(this.sql, table))) continue;
      for await (const [rebuilt, row] of paired(table, this.sql, stored, pause)) {
        if (!row) throw differs(table, rebuilt, "is missing");
      }
      throw new LedgerFault(`the state does not follow from the entries: ${table} repeats a row`);
    }
  }

  #keep({ digest, entry, detail, text }: StoredRecord): Promise<void> {
    const row = { position: entry.index, digest, subtrees: Buffer.alloc(0), detail: canonicalJson(detail) };
    return this.sql.insert("entries", { ...row, ...text });
  }
}

/** Until the walk ends, an entry may be a forgery of any shape: one that lacks a field, or repeats a key. */
function isCausedByEntry(error: unknown): boolean {
  const { code, cause } = error as NodeJS.ErrnoException;
  const { code: causeCode = "SQLITE_MISMATCH" } = (cause ?? {}) as NodeJS.ErrnoException;
  return code === undefined || (error instanceof StoreError && /^SQLITE_(CONSTRAINT|MISMATCH)/.test(causeCode));
}

const keyOf = (table: Table, row: Row): Row =>
  Object.fromEntries(STATE_KEYS[table].map((column) => [column, row[column]]));

/** Each row of a table in one database, with the row that has its key in the other. */
async function* paired(table: Table, one: Sql, other: Sql, pause?: Pause): AsyncGenerator<[Row, Row | undefined]> {
  for await (const page of pagesOf(one, table)) {
    for (const row of page as object[] as Row[]) {
      await pause?.();
      yield [row, (await other.find(table, keyOf(table, row))) as Row | undefined];
    }
  }
}

function compareRow(table: Table, row: Row, rebuilt: Row | undefined): void {
  if (!rebuilt) throw differs(table, row, "was made by no entry");
  const column = Object.keys(rebuilt).find((name) => !isDeepStrictEqual(row[name], rebuilt[name]));
  if (column === undefined) return;
  const isBulky = rebuilt[column] instanceof Uint8Array || table === "policies";
  const values = `${column} ${bounded(String(row[column]))}, where the entries give ${rebuilt[column]}`;
  throw differs(table, row, isBulky ? `differs in ${column}` : `has ${values}`);
}

function differs(table: Table, row: Row, problem: string): LedgerFault {
  const name = row.id ?? row.application_id ?? Object.values(keyOf(table, row)).join(" ");
  return new LedgerFault(
    `the state does not follow from the entries: in ${table}, ${bounded(String(name))} ${problem}`,
  );
}
