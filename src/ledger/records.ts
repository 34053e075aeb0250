import { sha256Hex } from "../crypto/sha256.js";
import type { EntryKind } from "../evidence/entries.js";
import type { TaskDocument } from "../protocol/document.js";
import type { EntryRow } from "../store/schema.js";
import type { Sql } from "../store/sql.js";
import { expand } from "./abbreviations.js";
import type { LedgerRecord } from "./details.js";

/** The stored ledger is not what was written. */
export class LedgerFault extends Error {
  readonly code = "ledgerFault";

  constructor(
    problem: string,
    readonly position?: number,
  ) {
    super(position === undefined ? problem : `entry ${position}: ${problem}`);
  }
}

export type StoredRecord<Kind extends EntryKind = EntryKind> = LedgerRecord<Kind> & {
  /** RFC 8785 text of the entry, which is its leaf, and of the signed request. */
  text: Pick<EntryRow, "entry" | "request">;
};

/** Parses a row, once its entry, detail and request have each rehashed to what commits to them. */
export function openRecord(row: Omit<EntryRow, "subtrees">): StoredRecord {
  const fault = (problem: string): LedgerFault => new LedgerFault(problem, row.position);
  const read = <Value>(what: () => Value): Value => {
    try {
      return what();
    } catch {
      throw fault("it is not JSON");
    }
  };
  const parse = (text: string) => read(() => JSON.parse(text) ?? {});
  if (sha256Hex(row.entry) !== row.digest) throw fault("it does not hash to its digest");
  const entry = parse(row.entry);
  if (entry.index !== row.position) throw fault(`it says that it is entry ${entry.index}`);
  const detailText = read(() => expand(row.detail, { entry }));
  if (sha256Hex(detailText) !== entry.commitment) throw fault("its detail does not match its commitment");
  const detail = parse(detailText);
  const request = row.request && read(() => expand(row.request as string, { entry, detail }));
  if ((request === null ? null : sha256Hex(request)) !== detail.request) {
    throw fault("its kept request does not match its commitment");
  }
  return { digest: row.digest, entry, detail, text: { entry: row.entry, request } };
}

export type EntryKey = { digest: string } | { position: number };

/** Undefined when there is no such entry, or it is of another kind. */
export async function findRecord<Kind extends EntryKind>(
  sql: Sql,
  kind: Kind,
  key: EntryKey,
): Promise<StoredRecord<Kind> | undefined> {
  const row = await sql.find("entries", key);
  const record = row && openRecord(row);
  return record?.entry.kind === kind ? (record as unknown as StoredRecord<Kind>) : undefined;
}

/** For an entry that a table points to, and so must be there. */
export async function readRecord<Kind extends EntryKind>(
  sql: Sql,
  kind: Kind,
  key: EntryKey,
): Promise<StoredRecord<Kind>> {
  const record = await findRecord(sql, kind, key);
  if (!record) throw new LedgerFault(`the ${kind} entry ${Object.values(key)[0]} is missing`);
  return record;
}

/** The signed request that lies beside an entry. */
export function requestOf<Payload>({ text }: Pick<StoredRecord, "text">): TaskDocument<Payload> | undefined {
  return text.request === null ? undefined : JSON.parse(text.request);
}
