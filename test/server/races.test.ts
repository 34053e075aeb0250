import { expect, it, vi } from "vitest";
import { digest } from "../../src/crypto/digest.js";
import { signerFromSeed } from "../../src/crypto/sodium.js";
import { openGateKey } from "../../src/server/gate-key.js";
import { expectCleanAudit } from "../support/audit.js";
import { TestGate } from "../support/gate.js";
import { applyPayload } from "../support/requests.js";
import { scratch } from "../support/scratch.js";
import { standIn } from "../support/stand-in.js";

// Interleavings too narrow for a random load to find, each held open by hand.

it("gives a copy the first reply when it fails on one server after succeeding on another", async () => {
  const submission = { statement: "Fetched by each server." };
  let failFetch;
  const origin = await standIn(() => new Promise((resolve) => (failFetch = resolve)));
  const slow = await TestGate.start({ settings: { submissionOrigins: [origin.url] } });
  const quick = await Object.assign(Object.create(slow), { url: undefined }).serve();
  const signer = signerFromSeed();
  const payload = { ...applyPayload(signer.did), submissionRef: origin.url, submissionDigest: digest(submission) };
  const document = await slow.document(signer, "apply", payload);

  const copy = slow.post(document);
  await vi.waitUntil(() => failFetch, { timeout: 30_000 });
  origin.answer = () => submission;
  const first = await quick.post(document).finally(() => quick.stop());
  failFetch();

  expect(first.status).toBe(200);
  expect((await copy).text).toBe(first.text);
  await expectCleanAudit(slow);
});

it("keeps the fault of a ledger that was rolled back, even in the batch that tries to lift it", async () => {
  const gate = await TestGate.start();
  const { ledger } = gate.inner;
  const earlier = await ledger.head();
  await gate.apply();
  await gate.db.updateTable("head").set(earlier).execute();

  const [, fault] = await Promise.all([ledger.setFault(null), ledger.write(async ({ fault }) => fault)]);

  expect(fault).toMatch(/no longer extends/);
});

it("gives two first starts on one home the same key", async () => {
  const [home, noLedger] = [scratch(), { find: async () => undefined }];
  const [one, other] = await Promise.all([openGateKey(home, noLedger), openGateKey(home, noLedger)]);
  expect(one.seed).toEqual(other.seed);
});
