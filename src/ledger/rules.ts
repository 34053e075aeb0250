import type { EntryKind } from "../evidence/entries.js";
import type { Sql } from "../store/sql.js";
import type { EntryAudit, EntryAudits } from "./audit/causes.js";
import type { LedgerRecord } from "./details.js";
import type { Projections } from "./projection.js";
import type { StoredRecord } from "./records.js";

/** What each kind of entry means. The ledger is handed these, and knows no business rule of its own. */
export interface LedgerRules {
  /** Each entry goes through all of them, in this order. */
  projections: Projections[];
  audits: EntryAudits<EntryKind>;
  /** Why whoever caused an entry had no right to, if so. `state` holds the tables as they were before it. */
  problemWithRole(record: StoredRecord, state: Sql): Promise<string | undefined>;
}

/** The only way that state changes. The writer runs it on each new entry, and an audit runs it on all of them again. */
export async function project<Kind extends EntryKind>(
  { projections }: Pick<LedgerRules, "projections">,
  sql: Sql,
  record: LedgerRecord<Kind>,
  entries: Sql = sql,
): Promise<void> {
  const { kind, at } = record.entry as LedgerRecord["entry"];
  for (const projection of projections) {
    const apply = projection[kind as Kind];
    if (apply) await apply(sql, record, Date.parse(at), entries);
  }
}

export function auditFor({ audits }: LedgerRules, { entry }: LedgerRecord): EntryAudit<EntryKind> {
  return audits[entry.kind] as EntryAudit<EntryKind>;
}
