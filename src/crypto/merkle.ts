import { equalBytes } from "@noble/curves/utils.js";
import { concatBytes } from "@noble/hashes/utils.js";
import { sha256 } from "./sha256.js";

// RFC 9162, section 2.1. Sizes pass 2^32, so this file divides where the RFC shifts.

export const HASH_BYTES = 32;

export interface TreeHead {
  size: number;
  root: Uint8Array;
}

/** The perfect subtree of `2 ** level` leaves that ends with leaf `lastLeaf`. */
export interface Subtree {
  level: number;
  lastLeaf: number;
}

/** Leaves `start` up to, but not including, `end`. A proof is the roots of a list of these. */
export type LeafRange = [start: number, end: number];

const NODE_PREFIX = Uint8Array.of(1);
const half = (n: number): number => Math.floor(n / 2);

export function leafHash(leaf: string | Uint8Array): Uint8Array {
  return sha256(typeof leaf === "string" ? `\0${leaf}` : concatBytes(Uint8Array.of(0), leaf));
}

function nodeHash(left: Uint8Array, right: Uint8Array): Uint8Array {
  return sha256(concatBytes(NODE_PREFIX, left, right));
}

/** The root over adjacent perfect subtrees, largest first. */
export function rootOf(subtrees: readonly Uint8Array[]): Uint8Array {
  return subtrees.length === 0 ? sha256("") : subtrees.reduceRight((right, left) => nodeHash(left, right));
}

/** A tree's right edge: all that is needed to extend it. */
export class Frontier {
  constructor(
    public size = 0,
    readonly hashes: Uint8Array[] = [],
  ) {}

  /** Adds a leaf, and returns the roots of the perfect subtrees that it completes, by level. */
  append(leaf: Uint8Array): Uint8Array[] {
    const completed = [leaf];
    let hash = leaf;
    for (let size = this.size++; size % 2 === 1; size = half(size)) {
      hash = nodeHash(this.hashes.pop() as Uint8Array, hash);
      completed.push(hash);
    }
    this.hashes.push(hash);
    return completed;
  }

  head(): TreeHead {
    return { size: this.size, root: rootOf(this.hashes) };
  }
}

function largestPowerOfTwoUpTo(n: number): number {
  let power = 1;
  while (power * 2 <= n) power *= 2;
  return power;
}

/** The perfect subtrees that tile a range of a proof, largest first. */
export function subtreesOf([start, end]: LeafRange): Subtree[] {
  if (start === end) return [];
  const width = largestPowerOfTwoUpTo(end - start);
  return [{ level: Math.round(Math.log2(width)), lastLeaf: start + width - 1 }, ...subtreesOf([start + width, end])];
}

/** 2.1.3.1 */
export function inclusionRanges(index: number, [start, end]: LeafRange): LeafRange[] {
  if (end - start <= 1) return [];
  const split = start + largestPowerOfTwoUpTo(end - start - 1);
  return index < split
    ? [...inclusionRanges(index, [start, split]), [split, end]]
    : [...inclusionRanges(index, [split, end]), [start, split]];
}

/** 2.1.4.1, for `0 < oldSize <= end`. */
export function consistencyRanges(oldSize: number, [start, end]: LeafRange): LeafRange[] {
  if (oldSize === end) return start === 0 ? [] : [[start, end]];
  const split = start + largestPowerOfTwoUpTo(end - start - 1);
  return oldSize <= split
    ? [...consistencyRanges(oldSize, [start, split]), [split, end]]
    : [...consistencyRanges(oldSize, [split, end]), [start, split]];
}

/** The walk that both verifiers share: the root over all siblings, and over the left ones alone. */
function climb(start: Uint8Array, path: Uint8Array[], node: number, lastNode: number): [Uint8Array, Uint8Array] | [] {
  let [whole, left] = [start, start];
  for (const sibling of path) {
    if (lastNode === 0) return [];
    if (node % 2 === 1 || node === lastNode) {
      [whole, left] = [nodeHash(sibling, whole), nodeHash(sibling, left)];
      while (node > 0 && node % 2 === 0) [node, lastNode] = [half(node), half(lastNode)];
    } else {
      whole = nodeHash(whole, sibling);
    }
    [node, lastNode] = [half(node), half(lastNode)];
  }
  return lastNode === 0 ? [whole, left] : [];
}

const isCount = (n: number): boolean => Number.isSafeInteger(n) && n >= 0;
const areHashes = (hashes: Uint8Array[]): boolean => hashes.every((hash) => hash.length === HASH_BYTES);

/** 2.1.3.2 */
export function verifyInclusion(leaf: Uint8Array, index: number, path: Uint8Array[], tree: TreeHead): boolean {
  if (!isCount(index) || !isCount(tree.size) || index >= tree.size || !areHashes([leaf, ...path])) return false;
  const [root] = climb(leaf, path, index, tree.size - 1);
  return root !== undefined && equalBytes(root, tree.root);
}

/** 2.1.4.2. The empty tree has no proof: every tree extends it, and callers say so themselves. */
export function verifyConsistency(older: TreeHead, newer: TreeHead, proof: Uint8Array[]): boolean {
  if (!isCount(older.size) || !isCount(newer.size) || older.size === 0 || older.size > newer.size) return false;
  if (older.size === newer.size) return proof.length === 0 && equalBytes(older.root, newer.root);
  const [first, ...path] = largestPowerOfTwoUpTo(older.size) === older.size ? [older.root, ...proof] : proof;
  if (!first || !areHashes([first, ...path])) return false;
  let [node, lastNode] = [older.size - 1, newer.size - 1];
  while (node % 2 === 1) [node, lastNode] = [half(node), half(lastNode)];
  const [newRoot, oldRoot] = climb(first, path, node, lastNode);
  return !!newRoot && !!oldRoot && equalBytes(newRoot, newer.root) && equalBytes(oldRoot, older.root);
}
