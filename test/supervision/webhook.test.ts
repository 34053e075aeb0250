import { expect, test } from "vitest";
import { verifyProof } from "../../src/crypto/proof.js";
import { MINUTE } from "../../src/crypto/time.js";
import { TestGate } from "../support/gate.js";
import { standIn } from "../support/stand-in.js";
import { wrong } from "../support/treasury.js";

test("the webhook is told, under the gate's signature, that something waits, and nothing of what it says", async () => {
  const hook = await standIn(() => undefined);
  const gate = await TestGate.start({ settings: { webhook: { url: hook.url } } });
  await gate.answered({ answer: wrong });
  const { client, applicationId } = await gate.admit();
  const { decisionId } = await client.decide({ operation: "payment.release", params: { amount: 7000 } });

  // It was down until now, and still hears of both.
  hook.answer = () => ({});
  gate.advance(10 * MINUTE);
  await expect
    .poll(() => new Set(hook.received.map(({ id }) => id)), { timeout: 20_000 })
    .toEqual(new Set([applicationId, decisionId]));

  for (const message of hook.received) {
    expect(message).toEqual({
      event: message.id === applicationId ? "applicationWaiting" : "escalationWaiting",
      id: message.id,
      policy: "treasury",
      at: expect.any(String),
      console: `${gate.url}/console/`,
      proof: expect.any(Object),
    });
    const expected = { signer: gate.did, now: gate.clock() };
    expect(await verifyProof(message, message.proof, expected, gate.inner.verifier)).toEqual({ state: "valid" });
  }
});
