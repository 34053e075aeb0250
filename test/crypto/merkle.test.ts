import { createHash } from "node:crypto";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import {
  consistencyRanges,
  Frontier,
  inclusionRanges,
  leafHash,
  rootOf,
  subtreesOf,
  verifyConsistency,
  verifyInclusion,
} from "../../src/crypto/merkle.js";
import { describeShared, sharedJson } from "../support/shared.js";

const hex = (bytes) => Buffer.from(bytes).toString("hex");
const bytes = (base64) => Buffer.from(base64 ?? "", "base64");
const pathOf = ({ proof }) => (proof ?? []).map(bytes);

/** Keeps what `append` returns, as the ledger does, and makes proofs from that alone. */
function treeOf(leaves) {
  const frontier = new Frontier();
  const heads = [frontier.head()];
  const stored = leaves.map((leaf) => {
    const completed = frontier.append(leafHash(leaf));
    heads.push(frontier.head());
    return completed;
  });
  const rootOver = (range) => rootOf(subtreesOf(range).map(({ level, lastLeaf }) => stored[lastLeaf][level]));
  return {
    heads,
    leaf: (index) => stored[index][0],
    inclusion: (index, size) => inclusionRanges(index, [0, size]).map(rootOver),
    consistency: (older, newer) => consistencyRanges(older, [0, newer]).map(rootOver),
  };
}

describeShared("vectors/merkle", "the RFC 9162 vectors", () => {
  const { leafInputsHex, rootHashesHexBySize } = sharedJson("vectors/merkle/tree.json");
  const tree = treeOf(leafInputsHex.map((leaf) => Buffer.from(leaf, "hex")));

  it("roots", () => expect(tree.heads.map(({ root }) => hex(root))).toEqual(rootHashesHexBySize));

  it.each(sharedJson("vectors/merkle/inclusion.json"))("inclusion: $name", (vector) => {
    const { name, leafIdx, treeSize: size, root, wantErr } = vector;
    expect(verifyInclusion(bytes(vector.leafHash), leafIdx, pathOf(vector), { size, root: bytes(root) })).toBe(
      !wantErr,
    );
    if (name.endsWith("happy-path")) expect(tree.inclusion(leafIdx, size).map(hex)).toEqual(pathOf(vector).map(hex));
  });

  it.each(sharedJson("vectors/merkle/consistency.json"))("consistency: $name", (vector) => {
    const { name, size1, size2, root1, root2, wantErr } = vector;
    const [older, newer] = [
      { size: size1, root: bytes(root1) },
      { size: size2, root: bytes(root2) },
    ];
    expect(verifyConsistency(older, newer, pathOf(vector))).toBe(!wantErr);
    if (name.endsWith("happy-path")) expect(tree.consistency(size1, size2).map(hex)).toEqual(pathOf(vector).map(hex));
  });
});

describe("a tree of any size", () => {
  const SEEDED = { seed: 1, numRuns: 200 };
  const leaves = Array.from({ length: 140 }, (_, index) => `entry ${index} é`);
  const tree = treeOf(leaves);
  const fork = treeOf(leaves.with(0, "rewritten"));
  const positions = (max) =>
    fc.integer({ min: 1, max }).chain((size) => fc.tuple(fc.integer({ min: 0, max: size - 1 }), fc.constant(size)));
  const damaged = (path) => [
    [...path, leafHash("")],
    ...path.flatMap((_, at) => [path.with(at, leafHash("")), path.toSpliced(at, 1)]),
  ];

  it("has the root that the RFC's recursive definition gives", () => {
    const hash = (prefix, ...parts) =>
      createHash("sha256")
        .update(Buffer.concat([Buffer.of(prefix), ...parts]))
        .digest();
    const rootBy = (entries) => {
      if (entries.length === 1) return hash(0, Buffer.from(entries[0]));
      const split = 2 ** Math.ceil(Math.log2(entries.length) - 1);
      return hash(1, rootBy(entries.slice(0, split)), rootBy(entries.slice(split)));
    };
    for (const { size, root } of tree.heads.slice(1)) expect(hex(root)).toBe(hex(rootBy(leaves.slice(0, size))));
  });

  it("proves a leaf at its own index in its own ledger, and only with the whole path", () => {
    fc.assert(
      fc.property(positions(leaves.length), ([index, size]) => {
        const [leaf, path, head] = [tree.leaf(index), tree.inclusion(index, size), tree.heads[size]];
        expect(verifyInclusion(leaf, index, path, head)).toBe(true);
        expect(verifyInclusion(leaf, index + 1, path, head)).toBe(false);
        expect(verifyInclusion(leaf, index, path, fork.heads[size])).toBe(false);
        expect(damaged(path).some((other) => verifyInclusion(leaf, index, other, head))).toBe(false);
      }),
      SEEDED,
    );
  });

  it("proves that it extends its past, and a rewritten one cannot", () => {
    fc.assert(
      fc.property(positions(leaves.length), ([last, size]) => {
        const [older, newer, proof] = [tree.heads[last + 1], tree.heads[size], tree.consistency(last + 1, size)];
        expect(verifyConsistency(older, newer, proof)).toBe(true);
        expect(verifyConsistency(older, fork.heads[size], fork.consistency(last + 1, size))).toBe(false);
        expect(damaged(proof).some((other) => verifyConsistency(older, newer, other))).toBe(false);
      }),
      SEEDED,
    );
  });

  it("works past 2^32 leaves", () => {
    // With every leaf alike, one hash stands for all the subtrees of a level.
    const levels = [leafHash("same")];
    while (levels.length < 53) levels.push(rootOf([levels.at(-1), levels.at(-1)]));
    const rootOver = (range) => rootOf(subtreesOf(range).map(({ level }) => levels[level]));
    const head = (size) => ({ size, root: rootOver([0, size]) });
    fc.assert(
      fc.property(positions(2 ** 52), ([index, size]) => {
        expect(verifyInclusion(levels[0], index, inclusionRanges(index, [0, size]).map(rootOver), head(size))).toBe(
          true,
        );
        const proof = consistencyRanges(index + 1, [0, size]).map(rootOver);
        expect(verifyConsistency(head(index + 1), head(size), proof)).toBe(true);
      }),
      { seed: 1, numRuns: 50 },
    );
  });
});
