import type { EntryKind } from "../evidence/entries.js";
import type { Sql } from "../store/sql.js";
import type { EntryAudit, EntryAudits } from "./audit/causes.js";
import type { LedgerRecord } from "./details.js";
import type { Projections } from "./projection.js";

/** What each kind of entry means. The ledger is handed these, and knows no business rule of its own. */
export interface LedgerRules {
  projections: Projections<EntryKind>;
  audits: EntryAudits<EntryKind>;
}

/** The only way that state changes. The writer runs it on each new entry, and an audit runs it on all of them again. */
export function project<Kind extends EntryKind>(
  rules: LedgerRules,
  sql: Sql,
  record: LedgerRecord<Kind>,
): Promise<void> {
  const { kind, at } = record.entry as LedgerRecord["entry"];
  return rules.projections[kind as Kind](sql, record, Date.parse(at));
}

export function auditFor({ audits }: LedgerRules, { entry }: LedgerRecord): EntryAudit<EntryKind> {
  return audits[entry.kind] as EntryAudit<EntryKind>;
}
