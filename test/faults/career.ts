import { expect } from "vitest";
import { signerFromSeed } from "../../src/crypto/sodium.js";
import { HOUR, timestamp } from "../../src/crypto/time.js";
import { applyPayload, counterSignPayload, respondPayload } from "../support/requests.js";
import { right } from "../support/treasury.js";

// An agent's requests, each of which depends on the last. `send(signer, task, payload)` resolves to the reply's payload.

export async function approvedApplication({ supervisorSigner }, send, signer, answer = right) {
  const agent = signer.did;
  const application = await send(signer, "apply", applyPayload(agent));
  const { applicationId } = application;
  const { understandingGate } = await send(signer, "respond", respondPayload(agent, application, answer));
  expect(understandingGate).toMatchObject({ passed: true });
  await send(supervisorSigner, "approve", { agent, applicationId, decision: "approve" });
  return applicationId;
}

export async function admit(gate, send, signer = signerFromSeed(), answer = right) {
  const applicationId = await approvedApplication(gate, send, signer, answer);
  const { offer } = await send(signer, "requestOffer", { applicationId });
  const signature = await counterSignPayload(signer, offer);
  expect(await send(signer, "counterSign", signature)).toEqual({});
  return { signer, agent: signer.did, credentialId: signature.credentialDigest };
}

export const largePayment = (agent) => ({ agent, operation: "payment.release", params: { amount: 6000 } });

/** Every task that writes to the ledger, from application to revocation. */
export async function career(gate, send) {
  const { supervisorSigner: supervisor, relyingPartySigner: relyingParty } = gate;
  const { signer, agent, credentialId } = await admit(gate, send);

  const action = largePayment(agent);
  const { decisionId: approval, actionDigest } = await send(signer, "decide", { action });
  await send(supervisor, "review", { decisionId: approval, actionDigest, decision: "approve" });
  const { decisionId, grant } = await send(signer, "decide", { action, approval });
  // A long outage can outlast a grant, but nothing may use it up except its one redemption.
  const { reason } = await send(relyingParty, "redeem", { grant, action });
  expect(["approved", "grantExpired"]).toContain(reason);
  if (reason === "approved") {
    await send(relyingParty, "report", { decisionId, stage: "execution", result: "unknown" });
    await send(relyingParty, "report", { decisionId, stage: "observation", result: "succeeded" });
  }

  const terms = { delegate: signerFromSeed().did, scope: ["invoice.read"], expiresAt: timestamp(gate.clock() + HOUR) };
  const { delegationId } = await send(signer, "delegate", terms);
  await send(signer, "withdraw", { delegationId });

  const suspension = { policy: "treasury", agent, reason: "Under review." };
  await send(supervisor, "suspend", suspension);
  expect(await send(signer, "decide", { action })).toMatchObject({ outcome: "DENY", reason: "suspended" });
  await send(supervisor, "resume", suspension);

  expect(await send(supervisor, "revoke", { agent, credentialId, reason: "Done." })).toMatchObject({ revoked: true });
  expect(await send(signer, "decide", { action })).toMatchObject({ outcome: "DENY", reason: "revoked" });
}
