import { equalBytes } from "@noble/curves/utils.js";
import type { KeyHistory } from "../crypto/key-history.js";
import { Frontier, leafHash, type TreeHead } from "../crypto/merkle.js";
import { ENTRY_FORMAT } from "../evidence/entries.js";
import type { HeadRow } from "../store/schema.js";
import { prepared, type Sql } from "../store/sql.js";
import { checkAgainstKeys } from "./keys.js";
import { LedgerFault, openRecord, type StoredRecord } from "./records.js";
import { joinHashes } from "./tree.js";

export const UNSIGNED = "it lies outside the signed checkpoint";

/** The hash chain and the tree, rebuilt one entry at a time. */
export class Chain {
  readonly frontier = new Frontier();
  digest: string | null = null;

  constructor(private readonly keys: KeyHistory) {}

  get size(): number {
    return this.frontier.size;
  }

  /** Returns the subtrees that the entry completes. */
  append({ entry, digest }: Pick<StoredRecord, "entry" | "digest">, leaf: string): Uint8Array[] {
    const fault = (problem: string): LedgerFault => new LedgerFault(problem, this.size);
    if (entry.format !== ENTRY_FORMAT) throw fault("its format is unknown");
    if (entry.index !== this.size) throw fault("it is missing");
    if (entry.previous !== this.digest)
      throw fault("it does not name the digest of the entry before it, so one of the two was changed");
    checkAgainstKeys(entry, this.keys);
    this.digest = digest;
    return this.frontier.append(leafHash(leaf));
  }

  checkIs(signed: TreeHead): void {
    if (this.size < signed.size) throw new LedgerFault("it is missing", this.size);
    if (this.size > signed.size) throw new LedgerFault(UNSIGNED, signed.size);
    if (!equalBytes(this.frontier.head().root, signed.root)) {
      throw new LedgerFault("the entries are not those that the checkpoint signs");
    }
    if (this.keys.changes.some(({ ledger }) => ledger.size >= this.size))
      throw new LedgerFault("the key history has a change that no entry records");
  }
}

/** Rows can be large, so a page is short. */
const PAGE_SIZE = 64;

const page = prepared((db, { from, size }: { from: number; size: number }) =>
  db
    .selectFrom("entries")
    .selectAll()
    .where("position", ">=", from)
    .where("position", "<", size)
    .orderBy("position")
    .limit(PAGE_SIZE),
);

/** A column of SQLite holds whatever was put there, which need not be bytes. */
const isStored = (hashes: Uint8Array[], stored: unknown): boolean =>
  stored instanceof Uint8Array && equalBytes(joinHashes(hashes), stored);

/**
 * Streams the ledger up to a head whose checkpoint signs `signed`, rebuilding the chain and the tree from the stored bytes.
 * Throws a {@link LedgerFault} at the first entry that is wrong. Only the end shows that the entries are the signed ones.
 * It continues from wherever `chain` has reached.
 */
export async function* walkLedger(
  sql: Sql,
  head: HeadRow,
  signed: TreeHead,
  chain: Chain,
): AsyncGenerator<StoredRecord[]> {
  while (chain.size < signed.size) {
    const rows = await sql.all(page, { from: chain.size, size: signed.size });
    if (rows.length === 0) break;
    yield rows.map((row) => {
      if (row.position !== chain.size) throw new LedgerFault("it is missing", chain.size);
      const record = openRecord(row);
      if (isStored(chain.append(record, row.entry), row.subtrees)) return record;
      throw new LedgerFault("it does not match the stored tree", row.position);
    });
  }
  chain.checkIs(signed);
  if (head.size > signed.size) throw new LedgerFault(UNSIGNED, signed.size);
  if (head.size !== signed.size || head.digest !== chain.digest || !isStored(chain.frontier.hashes, head.frontier)) {
    throw new LedgerFault("the head does not follow from the entries");
  }
}
