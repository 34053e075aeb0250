import type { EntryKind } from "../evidence/entries.js";
import type { Flag } from "../store/schema.js";
import type { Sql } from "../store/sql.js";
import type { LedgerRecord } from "./details.js";

/**
 * How entries change the tables. A projection depends on nothing but its record, the tables and the earlier entries,
 * so that an audit comes out the same. It reads those entries from `entries`, which in an audit is another database.
 */
export type Projections = {
  [Kind in EntryKind]?: (sql: Sql, record: LedgerRecord<Kind>, at: number, entries: Sql) => Promise<void>;
};

export const flag = (value: boolean): Flag => (value ? 1 : 0);

/** For a row that an earlier entry must have made. */
export function existing<Row>(row: Row | undefined): Row {
  if (row === undefined) throw new Error("an entry refers to something that no earlier entry made");
  return row;
}
