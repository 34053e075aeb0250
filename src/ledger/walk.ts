import { equalBytes } from "@noble/curves/utils.js";
import { Frontier, leafHash, type TreeHead } from "../crypto/merkle.js";
import { ENTRY_FORMAT } from "../evidence/entries.js";
import type { HeadRow } from "../store/schema.js";
import { prepared, type Sql } from "../store/sql.js";
import { LedgerFault, openRecord, type StoredRecord } from "./records.js";
import { joinHashes } from "./tree.js";

/** Rows can be large, so a page is short. */
const PAGE_SIZE = 64;

export const UNSIGNED = "it lies outside the signed checkpoint";

const page = prepared((db, { from, size }: { from: number; size: number }) =>
  db
    .selectFrom("entries")
    .selectAll()
    .where("position", ">=", from)
    .where("position", "<", size)
    .orderBy("position")
    .limit(PAGE_SIZE),
);

/**
 * Streams the ledger up to a head whose checkpoint signs `signed`, rebuilding the chain and the tree from the stored bytes.
 * Throws a {@link LedgerFault} at the first entry that is wrong. Only the end shows that the entries are the signed ones.
 */
export async function* walkLedger(sql: Sql, head: HeadRow, signed: TreeHead): AsyncGenerator<StoredRecord[]> {
  const frontier = new Frontier();
  let previous: string | null = null;
  while (frontier.size < signed.size) {
    const rows = await sql.all(page, { from: frontier.size, size: signed.size });
    if (rows.length === 0) throw new LedgerFault("it is missing", frontier.size);
    yield rows.map((row) => {
      if (row.position !== frontier.size) throw new LedgerFault("it is missing", frontier.size);
      const record = openRecord(row);
      const fault = (problem: string): LedgerFault => new LedgerFault(problem, row.position);
      if (record.entry.format !== ENTRY_FORMAT) throw fault("its format is unknown");
      if (record.entry.previous !== previous) throw fault("it does not name the digest of the entry before it");
      if (!equalBytes(joinHashes(frontier.append(leafHash(row.entry))), Buffer.from(row.subtrees))) {
        throw fault("it does not match the stored tree");
      }
      previous = row.digest;
      return record;
    });
  }
  if (!equalBytes(frontier.head().root, signed.root))
    throw new LedgerFault("the entries are not those that the checkpoint signs");
  if (head.size > signed.size) throw new LedgerFault(UNSIGNED, signed.size);
  if (
    head.size < signed.size ||
    head.digest !== previous ||
    !equalBytes(joinHashes(frontier.hashes), Buffer.from(head.frontier))
  ) {
    throw new LedgerFault("the head does not follow from the entries");
  }
}
