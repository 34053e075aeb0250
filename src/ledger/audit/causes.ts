import type { EntryKind } from "../../evidence/entries.js";
import type { RequestOf, TaskName } from "../../protocol/catalogue.js";
import type { Sql } from "../../store/sql.js";
import type { LedgerRecord } from "../details.js";

/** A signed request that can cause an entry. */
export interface Cause {
  task: TaskName;
  /** Who must have signed it. Undefined where the entry names nobody, as for a revocation. */
  from: string | undefined;
  /** Whether the request asks for what the entry records. `state` holds the tables as they were before the entry. */
  matches(payload: never, state: Sql): boolean | Promise<boolean>;
}

export function causedBy<Name extends TaskName>(
  task: Name,
  from: string | undefined,
  matches: (payload: RequestOf<Name>, state: Sql) => boolean | Promise<boolean> = () => true,
): Cause {
  return { task, from, matches };
}

/** What an audit requires of one kind of entry. */
export interface EntryAudit<Kind extends EntryKind> {
  causes(record: LedgerRecord<Kind>): Cause[];
  /** True for an entry that may have no signed request, such as one that the gate writes when a deadline passes. */
  needsNoRequest?(record: LedgerRecord<Kind>): boolean;
  /** No request may cause two entries of this kind. For requests that name no id that the gate gave out. */
  oncePerRequest?: true;
  /** Why the entry cannot follow from the tables as they were before it, if it cannot. */
  problem?(record: LedgerRecord<Kind>, state: Sql): Promise<string | undefined>;
}

export type EntryAudits<Kind extends EntryKind> = { [K in Kind]: EntryAudit<K> };
