import type { EntryKind } from "../evidence/entries.js";
import type { Sql } from "../store/sql.js";
import type { LedgerRecord } from "./details.js";
import { actionProjections } from "./projections/actions.js";
import { applicationProjections } from "./projections/applications.js";
import { credentialProjections } from "./projections/credentials.js";
import type { Projections } from "./projections/types.js";

const PROJECTIONS: Projections<EntryKind> = {
  ...applicationProjections,
  ...credentialProjections,
  ...actionProjections,
};

/** The only way that state changes. The writer runs it on each new entry, and an audit runs it on all of them again. */
export function project<Kind extends EntryKind>(sql: Sql, record: LedgerRecord<Kind>): Promise<void> {
  const { kind, at } = record.entry as LedgerRecord["entry"];
  return PROJECTIONS[kind as Kind](sql, record, Date.parse(at));
}
