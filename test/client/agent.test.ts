import { beforeAll, expect, it } from "vitest";
import { AgentClient } from "../../src/client/agent.js";
import { checkOffer } from "../../src/client/offer.js";
import { withProof } from "../../src/crypto/proof.js";
import { signerFromSeed } from "../../src/crypto/sodium.js";
import { signDocument } from "../../src/protocol/document.js";
import { refused, TestGate } from "../support/gate.js";
import { standIn } from "../support/stand-in.js";

let gate;
let application;
let offer;
beforeAll(async () => {
  gate = await TestGate.start();
  application = await gate.approved();
  offer = await application.client.requestOffer(application.applicationId);
});

const stranger = signerFromSeed();

it.each([
  ["another agent", ({ credential }) => Object.assign(credential.credentialSubject, { id: stranger.did })],
  ["another application", (payload) => Object.assign(payload, { applicationId: "app-other" })],
  ["both gates passed", ({ gates }) => Object.assign(gates[1], { passed: false })],
  ["both gates passed", ({ gates }) => Object.assign(gates[1], gates[0])],
  ["fit its verdict", (payload) => Object.assign(payload, { verdict: "blocked" })],
  ["another verdict or tier", ({ tierGrant }) => Object.assign(tierGrant, { tier: 1 })],
  ["not signed by the gate", () => {}, stranger],
])("does not sign an offer, even from the gate, for want of: %s", async (problem, alter, credentialSigner) => {
  const altered = structuredClone(offer);
  alter(altered.payload);
  const { signer } = gate.inner;
  altered.payload.credential = await withProof(altered.payload.credential, credentialSigner ?? signer, {
    proofPurpose: "assertionMethod",
  });
  const checking = checkOffer(
    application.client.connection,
    await signDocument(altered, signer),
    application.applicationId,
  );
  expect((await refused(checking, "replyUntrusted")).message).toContain(problem);
});

it("does not sign an offer that the gate did not", async () => {
  await refused(
    checkOffer(application.client.connection, { ...offer, id: "other" }, application.applicationId),
    "replyUntrusted",
  );
});

it("does not take an old ALLOW, replayed by a middleman, for the answer to a new question", async () => {
  const { client } = await gate.admit();
  const { signer } = client.connection;
  const { reply } = await gate.post(
    await gate.document(signer, "decide", { action: { agent: client.did, operation: "invoice.read" } }),
  );
  const middleman = await standIn(() => reply);
  const misled = new AgentClient({ ...gate.connect(signer), url: middleman.url });
  expect((await refused(misled.decide({ operation: "data.purge" }), "replyUntrusted")).message).toMatch(
    /another request/,
  );
});

it("believes a refusal of the task only from the gate, and for this request", async () => {
  const { signer } = application.client.connection;
  const { reply } = await gate.post(await gate.document(signer, "requestOffer", { applicationId: "app-none" }));
  const middleman = await standIn();
  const misled = new AgentClient({ ...gate.connect(signer), url: middleman.url });
  for (const forge of [({ id }) => ({ ...reply, threadId: id, proof: undefined }), () => reply]) {
    middleman.answer = forge;
    await refused(misled.collect(application.applicationId), "replyUntrusted");
  }
  const slow = new AgentClient({ ...gate.connect(signer), clock: () => Date.now() - 3_600_000 });
  expect((await refused(slow.collect(application.applicationId), "expired")).message).toMatch(/clock/);
});

it("refuses a gate with another DID than the one it was given", async () => {
  await refused(new AgentClient({ ...gate.connect(), gate: stranger.did }).policy(), "replyUntrusted");
});

it("waits for a supervisor when asked to", async () => {
  const waiting = await gate.answered();
  const collecting = waiting.client.collect(waiting.applicationId, { wait: 2000 });
  await expect.poll(() => JSON.stringify(gate.logs)).toContain("missingSupervisorGate");
  await gate.supervisor.approve(waiting);
  expect((await collecting).credential.proof).toHaveLength(2);
});

it("tells a gate that is down from a refusal", async () => {
  await gate.stop();
  await refused(application.client.decide({ operation: "invoice.read" }), "gateUnreachable");
});
