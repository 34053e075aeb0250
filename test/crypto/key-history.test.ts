import { expect, it } from "vitest";
import { signCheckpoint } from "../../src/crypto/checkpoint.js";
import { openEarlierCheckpoint, openPresentCheckpoint } from "../../src/crypto/checkpoint-keys.js";
import { KeyHistory, MAX_KEY_CHANGES } from "../../src/crypto/key-history.js";
import { createProof } from "../../src/crypto/proof.js";
import { signerFromSeed, verifyWithSodium } from "../../src/crypto/sodium.js";
import { extended } from "../support/rotation.js";

const [first, second, third, thief] = Array.from({ length: 4 }, () => signerFromSeed());
const open = (changes, gate = first) => KeyHistory.open(changes, gate.did, verifyWithSodium);
const twice = async () => extended(await extended([], first, second), second, third);

async function signedAgain(change, ...signers) {
  const proofs = signers.map((signer) => createProof(change, signer, { proofPurpose: "assertionMethod" }));
  return { ...change, proof: await Promise.all(proofs) };
}

it("leads from any of a gate's DIDs to its current key, and from no other", async () => {
  for (const gate of [first, second, third]) {
    expect(await open(await twice(), gate)).toMatchObject({ first: first.did, current: third.did });
  }
  await expect(open(await twice(), thief)).rejects.toThrow("is not one of its keys");
});

it("needs both keys to sign a succession, over every member", async () => {
  const [change] = await extended([], first, second);
  for (const signers of [[first], [second], [first, thief], [thief, second], [first, second, thief]]) {
    await expect(open([await signedAgain(change, ...signers)])).rejects.toMatchObject({ code: "keyHistoryInvalid" });
  }
  for (const edit of [{ to: thief.did }, { next: "0" }, { ledger: { size: 99, head: null } }, { note: "" }]) {
    await expect(open([{ ...change, ...edit }])).rejects.toThrow("is not signed by");
  }
  for (const junk of [null, {}, "x", [null], [[]], [{ ...change, ledger: 1 }], [{ ...change, at: "soon" }]]) {
    await expect(open(junk)).rejects.toMatchObject({ code: "keyHistoryInvalid" });
  }
});

it("refuses a change that is out of place, and a retired key's return", async () => {
  const [one, two] = await twice();
  const refusals = [
    [[two], "does not follow"],
    [[one, await signedAgain({ ...two, previous: null }, second, third)], "does not follow"],
    [[one, await signedAgain({ ...two, gate: second.did }, second, third)], "does not follow"],
    [await extended([one], first, thief), "does not follow"],
    [await extended([one], second, third, { ledger: one.ledger }), "before the last one"],
    [await extended([one], second, first), "cannot return"],
    [await extended([one], second, second), "changes nothing"],
  ];
  for (const [changes, problem] of refusals) await expect(open(changes)).rejects.toThrow(problem);
});

it("lets only the committed key follow, and the current key alone cannot change which that is", async () => {
  const committed = await extended([], first, first, { next: second.did });
  await expect(open(await extended(committed, first, thief))).rejects.toThrow("not the key that was committed to");
  await expect(open(await extended(committed, first, first, { next: thief.did }))).rejects.toThrow("commitment stands");

  const rotated = await extended(committed, first, second, { next: third.did });
  await expect(open(await extended(rotated, second, thief))).rejects.toThrow("not the key that was committed to");
  expect((await open(await extended(rotated, second, third))).current).toBe(third.did);
});

it("forgets nothing that it has seen, so a thief cannot leave the commitment out", async () => {
  const committed = await extended([], first, first, { next: second.did });
  const seen = await open(committed);
  expect((await seen.learn([], verifyWithSodium)).changes).toEqual(committed);
  expect((await seen.learn(await extended(committed, first, second), verifyWithSodium)).current).toBe(second.did);
  await expect(seen.learn(await extended([], first, thief), verifyWithSodium)).rejects.toMatchObject({
    code: "keyHistoryConflict",
  });
});

it("takes a retired key's checkpoint only as an earlier one, and only within its term", async () => {
  const keys = await open(await extended([], first, second));
  const by = (signer, size) => signCheckpoint({ size, root: new Uint8Array(32) }, signer, first.did);
  expect((await openPresentCheckpoint(await by(second, 11), keys, verifyWithSodium)).size).toBe(11);
  expect((await openEarlierCheckpoint(await by(first, 10), keys, verifyWithSodium)).size).toBe(10);
  await expect(openPresentCheckpoint(await by(first, 10), keys, verifyWithSodium)).rejects.toThrow("retired key");
  await expect(openEarlierCheckpoint(await by(first, 11), keys, verifyWithSodium)).rejects.toThrow("retired after 10");
  await expect(openEarlierCheckpoint(await by(thief, 1), keys, verifyWithSodium)).rejects.toThrow("not signed by");
});

it("refuses an endless history unread", async () => {
  const [change] = await extended([], first, second);
  await expect(open(Array(MAX_KEY_CHANGES + 1).fill(change))).rejects.toThrow(`over ${MAX_KEY_CHANGES}`);
});
