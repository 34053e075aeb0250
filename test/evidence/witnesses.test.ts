import { writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, it } from "vitest";
import { signCheckpoint } from "../../src/crypto/checkpoint.js";
import { Frontier, leafHash } from "../../src/crypto/merkle.js";
import { withProof } from "../../src/crypto/proof.js";
import { HOUR } from "../../src/crypto/time.js";
import { verify } from "../../src/evidence/verify.js";
import { witnessedBeside } from "../../src/gate/witnesses/stored.js";
import { cli } from "../support/cli.js";
import { TestGate } from "../support/gate.js";
import { scratch } from "../support/scratch.js";
import { cosigned, standInWitness, witnessKey } from "../support/witness.js";

const [first, second] = [await standInWitness("first.example.com"), await standInWitness("second.example.com")];
const gate = await TestGate.start({ settings: { witnesses: [first.setting, second.setting] } });
const bundleOf = ({ credentialId }) => gate.relyingParty.evidence(credentialId);
const early = await gate.admit();
await Promise.all([cosigned(gate, first), cosigned(gate, second)]);
second.before = () => [503, ""];
const beforeGrowth = await bundleOf(early);
const late = await gate.admit();
await cosigned(gate, first);
const [bundle, lateBundle] = [await bundleOf(early), await bundleOf(late)];
const sizeOf = ({ checkpoint }) => Number(checkpoint.split("\n")[1]);
const [earlySize, size] = [beforeGrowth, bundle].map(sizeOf);

const check = (evidence, witness, options) => verify(evidence, { gate: gate.did, witness, ...options });
const findingOf = async (...args) => (await check(...args)).checks.find(({ name }) => name === "witnesses");

/** The gate signs whatever it likes into a status. */
async function withWitnessed(witnessed, { status: { proof, ...status }, ...rest } = bundle) {
  const signed = await withProof({ ...status, witnessed }, gate.inner.signer, { proofPurpose: "assertionMethod" });
  return { ...rest, status: signed };
}

const cosignedAs = (checkpoint, ...time) => [
  { checkpoint: checkpoint + first.cosign(checkpoint, ...time), consistency: [] },
];

it("requires each witness, though they stopped at different checkpoints", async () => {
  expect((await check(bundle, [first.key, second.key])).admission.witnesses).toMatchObject([
    { witness: first.name, size },
    { witness: second.name, size: earlySize },
  ]);
  expect((await check(lateBundle, first.key)).outcome).toBe("admitted");
  expect(await findingOf(lateBundle, [first.key, second.key])).toMatchObject({
    state: "unknown",
    reason: expect.stringContaining("before the admission"),
  });
  expect((await check(bundle, witnessKey(first.name).key)).outcome).toBe("unknown");
  expect((await check(lateBundle)).outcome).toBe("admitted");
});

it("does not take a co-signature of everything but the issuance", async () => {
  const { index } = lateBundle.entries.issuance.entry;
  const leaves = await gate.db
    .selectFrom("entries")
    .select("entry")
    .where("position", "<", index)
    .orderBy("position")
    .execute();
  const frontier = new Frontier();
  for (const { entry } of leaves) frontier.append(leafHash(entry));
  const [{ checkpoint }] = cosignedAs(await signCheckpoint(frontier.head(), gate.inner.signer));
  const { proof } = await (await fetch(`${gate.url}/ledger/consistency?from=${index}&to=${index + 1}`)).json();
  expect(
    (await findingOf(await withWitnessed([{ checkpoint, consistency: proof }], lateBundle), first.key)).state,
  ).toBe("unknown");
});

it("takes a co-signature that arrived while the bundle was being made", async () => {
  const later = await witnessedBeside(gate.inner.ledger.sql, [first.setting], earlySize);
  expect((await check(await withWitnessed(later, beforeGrowth), first.key)).admission.witnesses[0].size).toBe(size);
});

it("says how old a co-signature is", async () => {
  const seconds = Math.floor(Date.now() / 1000) - 3 * 3600;
  const old = await withWitnessed(cosignedAs(bundle.checkpoint, seconds));
  expect((await check(old, first.key, { now: seconds * 1000 + 3 * HOUR })).admission.witnesses).toEqual([
    { witness: first.name, size, at: new Date(seconds * 1000).toISOString(), age: 3 * HOUR },
  ]);
  const file = join(scratch(), "bundle.json");
  writeFileSync(file, JSON.stringify(old));
  const run = (...keys) => cli(["verify", file, "--gate", gate.did, ...keys.flatMap((key) => ["--witness", key])]);
  expect(await run(first.key)).toMatchObject({
    status: 0,
    stdout: expect.stringContaining("first.example.com, 3h ago"),
  });
  expect((await run(second.key, first.key)).status).toBe(3);
  expect(await run(first.key.slice(0, -1))).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("whole verifier key"),
  });
});

const [ofFirst, ofSecond] = bundle.status.witnessed;
const lineOf = ({ checkpoint }) => `${checkpoint.split("\n").at(-2)}\n`;

it.each([
  [
    "a line moved to another checkpoint",
    second,
    [{ ...ofFirst, checkpoint: bundle.checkpoint + lineOf(ofSecond) }],
    "does not match",
  ],
  [
    "the same tree under another origin",
    first,
    cosignedAs(bundle.checkpoint.replace(gate.did, "spare")),
    "another ledger",
  ],
  [
    "another tree",
    first,
    cosignedAs(beforeGrowth.checkpoint.replace(`\n${earlySize}\n`, `\n${size}\n`)),
    "not one history",
  ],
  ["a proof cut short", second, [{ ...ofSecond, consistency: ofSecond.consistency.slice(1) }], "not one history"],
  ["something else", first, "trusted", "malformed"],
])("refutes a gate that signs for %s", async (_, { key }, witnessed, reason) => {
  expect(await findingOf(await withWitnessed(witnessed), key)).toMatchObject({
    state: "refuted",
    reason: expect.stringContaining(reason),
  });
});

it("is never misled by a changed character, even one that the gate signs for", async () => {
  const { checkpoint, consistency } = ofSecond;
  const changes = (text) =>
    [...text].map((letter, i) => text.slice(0, i) + (letter === "A" ? "Q" : "A") + text.slice(i + 1));
  // The gate's own line adds nothing here: the proof ties the tree to one that the gate signed.
  const bare = `${checkpoint.split("\n\n")[0]}\n\n${lineOf(ofSecond)}`;
  const outcomeOf = async (item) => (await check(await withWitnessed([item]), second.key)).outcome;
  expect(await outcomeOf({ checkpoint: bare, consistency })).toBe("admitted");
  const changed = fc.constantFrom(
    ...changes(bare).map((text) => ({ checkpoint: text, consistency })),
    ...consistency.flatMap((hash, i) =>
      changes(hash).map((text) => ({ checkpoint, consistency: consistency.with(i, text) })),
    ),
  );
  await fc.assert(
    fc.asyncProperty(changed, async (item) => (await outcomeOf(item)) !== "admitted"),
    { numRuns: 60 },
  );
});

it.each([[[]], [""], [null], [[gate.did]]])("refuses %o as the witnesses to require", (witness) =>
  expect(check(bundle, witness)).rejects.toMatchObject({ code: "usage" }),
);
