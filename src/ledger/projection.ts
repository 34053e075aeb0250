import type { EntryKind } from "../evidence/entries.js";
import type { Flag } from "../store/schema.js";
import type { Sql } from "../store/sql.js";
import type { LedgerRecord } from "./details.js";

/** A projection depends on nothing but its record and the tables, so that a replay comes out the same. */
export type Projections<Kind extends EntryKind> = {
  [K in Kind]: (sql: Sql, record: LedgerRecord<K>, at: number) => Promise<void>;
};

export const flag = (value: boolean): Flag => (value ? 1 : 0);

/** For a row that an earlier entry must have made. */
export function existing<Row>(row: Row | undefined): Row {
  if (row === undefined) throw new Error("an entry refers to something that no earlier entry made");
  return row;
}
