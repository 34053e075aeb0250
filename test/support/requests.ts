import { randomUUID } from "node:crypto";
import { digest } from "../../src/crypto/digest.js";
import { createProof } from "../../src/crypto/proof.js";
import { NS } from "../../src/protocol/catalogue.js";

// Payloads under the treasury policy, for tests that must hold on to the very bytes that they send.

export function applyPayload(agent) {
  const submission = { statement: randomUUID() };
  const submissionRef = `data:application/json,${encodeURIComponent(JSON.stringify(submission))}`;
  return { agent, policyRef: "treasury/1.0", submissionDigest: digest(submission), submissionRef };
}

export function respondPayload(agent, { applicationId, witnessDraw }, answer) {
  const answers = witnessDraw.criteria.map((item) => ({ criterionId: item.criterionId, answer: answer(item) }));
  return { agent, applicationId, answers };
}

export async function counterSignPayload(signer, { issuedAt, payload: { applicationId, credential: offered } }) {
  const proof = await createProof(offered, signer, { created: issuedAt, proofPurpose: "assertionMethod" });
  const credential = { ...offered, proof: [offered.proof, proof] };
  return { applicationId, credentialDigest: digest(credential), counterSigned: true, ext: { [NS]: { credential } } };
}
