import {
  consistencyRanges,
  HASH_BYTES,
  inclusionRanges,
  type LeafRange,
  rootOf,
  type Subtree,
  subtreesOf,
} from "../crypto/merkle.js";
import { prepared, type Sql } from "../store/sql.js";
import { LedgerFault } from "./records.js";

// Each entry's row keeps the subtrees that it completed, so an append writes one row and a proof reads log n of them.

export function joinHashes(hashes: readonly Uint8Array[]): Uint8Array {
  return Buffer.concat(hashes);
}

export function splitHashes(bytes: Uint8Array): Uint8Array[] {
  const count = Math.floor(bytes.length / HASH_BYTES);
  return Array.from({ length: count }, (_, i) => bytes.subarray(i * HASH_BYTES, (i + 1) * HASH_BYTES));
}

const ROWS_AT_ONCE = 16;

const subtreesAt = prepared((db, positions: number[]) =>
  db
    .selectFrom("entries")
    .select(["position", "subtrees"])
    .where(
      "position",
      "in",
      Array.from({ length: ROWS_AT_ONCE }, (_, i) => positions[i] as number),
    ),
);

async function readSubtrees(sql: Sql, positions: number[]): Promise<Map<number, Uint8Array>> {
  const rows = new Map<number, Uint8Array>();
  for (let from = 0; from < positions.length; from += ROWS_AT_ONCE) {
    const padded = Array.from({ length: ROWS_AT_ONCE }, (_, i) => positions[from + i] ?? -1);
    for (const { position, subtrees } of await sql.all(subtreesAt, padded)) rows.set(position, subtrees);
  }
  return rows;
}

/** The root of each range of each proof. */
async function rootsOf(sql: Sql, proofs: LeafRange[][]): Promise<Uint8Array[][]> {
  const tiled = proofs.map((ranges) => ranges.map(subtreesOf));
  const rows = await readSubtrees(sql, [...new Set(tiled.flat(2).map(({ lastLeaf }) => lastLeaf))]);
  const hashOf = ({ level, lastLeaf }: Subtree): Uint8Array => {
    const hash = rows.get(lastLeaf)?.subarray(level * HASH_BYTES, (level + 1) * HASH_BYTES);
    if (hash?.length !== HASH_BYTES) throw new LedgerFault("its part of the tree is missing", lastLeaf);
    return hash;
  };
  return tiled.map((ranges) => ranges.map((subtrees) => rootOf(subtrees.map(hashOf))));
}

/** One proof for each index, in the tree of the first `size` entries. */
export function inclusionProofs(sql: Sql, indexes: readonly number[], size: number): Promise<Uint8Array[][]> {
  return rootsOf(
    sql,
    indexes.map((index) => inclusionRanges(index, [0, size])),
  );
}

export async function consistencyProof(sql: Sql, oldSize: number, size: number): Promise<Uint8Array[]> {
  const [proof = []] = await rootsOf(sql, [oldSize === 0 ? [] : consistencyRanges(oldSize, [0, size])]);
  return proof;
}
