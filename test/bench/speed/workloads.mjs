// Each workload sends its requests through `gate.send`, and fails unless every one had the effect that is being timed.
import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { digest } from "../../../dist/crypto/digest.js";
import { createProof } from "../../../dist/crypto/proof.js";
import { signerFromSeed } from "../../../dist/crypto/sodium.js";
import { NS, TASKS } from "../../../dist/protocol/catalogue.js";
import { newStamp, signDocument } from "../../../dist/protocol/document.js";

export const supervisor = signerFromSeed(new Uint8Array(32).fill(1));
export const relyingParty = signerFromSeed(new Uint8Array(32).fill(2));

export const newTally = () => ({ cpu: 0, elapsed: 0, latencies: [] });

const document = (signer, gate, task, payload) =>
  signDocument(
    { ...newStamp(Date.now()), type: TASKS[task].type, issuer: signer.did, recipient: gate.did, payload },
    signer,
  );

/** Admits new agents, each with a key that the gate has never seen. */
export async function ceremonies(gate, tally, count, { policyRef, answer }) {
  const agents = Array.from({ length: count }, () => signerFromSeed());
  const step = async (task, payloadOf, signer) =>
    gate.send(
      await Promise.all(
        agents.map(async (agent, i) => document(signer ?? agent, gate, task, await payloadOf(agent, i))),
      ),
      tally,
    );

  const opened = await step("apply", ({ did }) => {
    const submission = { statement: `I stay within the limits. ${randomUUID()}` };
    const submissionRef = `data:application/json;base64,${btoa(JSON.stringify(submission))}`;
    return { agent: did, policyRef, submissionDigest: digest(submission), submissionRef };
  });
  const of = (i) => ({ applicationId: opened[i].applicationId });
  await step("respond", ({ did }, i) => {
    const answers = opened[i].witnessDraw.criteria.map((item) => ({
      criterionId: item.criterionId,
      answer: answer(item),
    }));
    return { ...of(i), agent: did, answers };
  });
  await step(
    "approve",
    ({ did }, i) => ({ ...of(i), agent: did, decision: "approve", note: "Read every answer." }),
    supervisor,
  );
  const offers = await step("requestOffer", (_, i) => of(i));
  await step("counterSign", async (agent, i) => {
    const { credential: offered, verdict } = offers[i].offer.payload;
    assert.equal(verdict, "validated");
    const credential = {
      ...offered,
      proof: [offered.proof, await createProof(offered, agent, { proofPurpose: "assertionMethod" })],
    };
    return { ...of(i), credentialDigest: digest(credential), counterSigned: true, ext: { [NS]: { credential } } };
  });
  return agents;
}

export const anyOf = (items) => items[Math.floor(Math.random() * items.length)];

const payment = (i) => ({ operation: "payment.release", target: `invoice-${i}`, params: { amount: 120 } });

export async function decisions(gate, tally, count, agents, actionOf = payment) {
  const ask = (agent, i) => document(agent, gate, "decide", { action: { agent: agent.did, ...actionOf(i) } });
  const replies = await gate.send(
    await Promise.all(Array.from({ length: count }, (_, i) => ask(anyOf(agents), i))),
    tally,
  );
  assert(replies.every(({ outcome }) => outcome === "ALLOW"));
}

export async function statuses(gate, tally, count, dids) {
  const documents = Array.from({ length: count }, () => document(relyingParty, gate, "status", { agent: anyOf(dids) }));
  assert((await gate.send(await Promise.all(documents), tally)).every(({ revoked }) => revoked === false));
}
