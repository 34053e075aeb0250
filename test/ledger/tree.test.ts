import { createHash } from "node:crypto";
import fc from "fast-check";
import { expect, it } from "vitest";
import { signerFromSeed } from "../../src/crypto/sodium.js";
import { auditLedger } from "../../src/ledger/audit.js";
import { consistencyProof, inclusionProofs } from "../../src/ledger/tree.js";
import { LEDGER_RULES } from "../../src/server/ledger-rules.js";
import { onPostgres } from "../support/database.js";
import { appendFiller, ledgerOn, newLocation, newStore } from "../support/store.js";

// RFC 9162, section 2.1, as it is written: recursive, over every leaf, and sharing no code with the gate.
const hash = (...parts) => createHash("sha256").update(Buffer.concat(parts)).digest();
const split = (leaves) => 2 ** Math.ceil(Math.log2(leaves.length) - 1);

function root(leaves) {
  if (leaves.length === 1) return hash(Buffer.of(0), Buffer.from(leaves[0]));
  return hash(Buffer.of(1), root(leaves.slice(0, split(leaves))), root(leaves.slice(split(leaves))));
}

function path(m, leaves) {
  if (leaves.length === 1) return [];
  const [left, right] = [leaves.slice(0, split(leaves)), leaves.slice(split(leaves))];
  return m < left.length ? [...path(m, left), root(right)] : [...path(m - left.length, right), root(left)];
}

function subproof(m, leaves, whole) {
  if (m === leaves.length) return whole ? [] : [root(leaves)];
  const [left, right] = [leaves.slice(0, split(leaves)), leaves.slice(split(leaves))];
  return m <= left.length
    ? [...subproof(m, left, whole), root(right)]
    : [...subproof(m - left.length, right, false), root(left)];
}

const hex = (hashes) => hashes.map((each) => Buffer.from(each).toString("hex"));

it("gives the roots and proofs of a naive tree, however its entries were batched", async () => {
  const store = await newStore();
  const ledger = ledgerOn(store);
  const growthAndPicks = [fc.integer({ min: 1, max: 12 }), fc.nat(), fc.nat()];
  const property = fc.asyncProperty(...growthAndPicks, async (batch, a, b) => {
    await Promise.all(Array.from({ length: batch }, () => appendFiller(ledger)));
    const rows = await store.reads.db.selectFrom("entries").select("entry").orderBy("position").execute();
    const all = rows.map(({ entry }) => entry);
    expect((await ledger.head()).checkpoint.split("\n").slice(1, 3)).toEqual([
      `${all.length}`,
      root(all).toString("base64"),
    ]);

    const leaves = all.slice(0, 1 + (a % all.length));
    const index = b % leaves.length;
    expect(hex((await inclusionProofs(store.reads, [index], leaves.length))[0])).toEqual(hex(path(index, leaves)));
    expect(hex(await consistencyProof(store.reads, index + 1, leaves.length))).toEqual(
      hex(subproof(index + 1, leaves, true)),
    );
  });
  await fc.assert(property, { seed: 9162, numRuns: 60 });
});

it("keeps one chain when two servers append to it", async () => {
  const [location, signer] = [await newLocation(), signerFromSeed()];
  const ledgers = [ledgerOn(await newStore(location), signer), ledgerOn(await newStore(location), signer)];
  for (let round = 0; round < 10; round++) {
    // SQLite waits for a lock by blocking the thread, so within one process its writers take turns.
    if (onPostgres) await Promise.all(ledgers.map(appendFiller));
    else for (const ledger of ledgers) await appendFiller(ledger);
  }
  expect(await auditLedger(ledgers[0].sql, { gate: signer.did, rules: LEDGER_RULES })).toEqual({
    sound: true,
    size: 20,
  });
});
