import { randomUUID } from "node:crypto";
import { expect, it } from "vitest";
import { withProof } from "../../src/crypto/proof.js";
import { signerFromSeed } from "../../src/crypto/sodium.js";
import { DAY } from "../../src/crypto/time.js";
import { issueAttestation } from "../../src/evidence/attestations/issue.js";
import { verify } from "../../src/evidence/verify.js";
import { sign2020, UNDEFINED_TERMS, V2 } from "../evidence/other-tools.js";
import { refused, TestGate } from "../support/gate.js";

const REQUIRED = "agent-admission/apply:credentialRequired";
const [operator, insurer] = [signerFromSeed(), signerFromSeed()];
const requires = [
  { type: "OperatorAttestation", issuers: [operator.did] },
  { type: "Insurance", issuers: [insurer.did] },
];
const gate = await TestGate.start({ policy: { requires, maxAttempts: 2 } });

const attest = (agent, type, by) =>
  issueAttestation({ type, agents: [agent.did], validFrom: gate.clock(), validUntil: gate.clock() + DAY }, by);
const vouch = (agent) => attest(agent, "OperatorAttestation", operator);
const insure = (agent) => attest(agent, "Insurance", insurer);
const carrying = async (agent, ...credentials) => ({
  agent,
  submission: { statement: randomUUID(), credentials: await Promise.all(credentials) },
});

it("records who vouches as accountable, in the ledger, the credential and the bundle", async () => {
  const agent = gate.newAgent();
  const byStranger = attest(agent, "OperatorAttestation", signerFromSeed());
  const { credentialId } = await gate.admit(await carrying(agent, byStranger, insure(agent), vouch(agent)));
  const { admission } = await verify(await gate.relyingParty.evidence(credentialId), { gate: gate.did });
  expect(admission.accountable).toEqual([operator.did, insurer.did]);
});

it("shows the supervisor who vouches, and nobody who only claims to", async () => {
  const agent = gate.newAgent();
  const unlisted = attest(agent, "Insurance", signerFromSeed());
  const { applicationId } = await gate.answered(await carrying(agent, unlisted, vouch(agent), insure(agent)));
  expect((await gate.supervisor.application(applicationId)).vouchers).toEqual([
    { type: "OperatorAttestation", issuer: operator.did },
    { type: "Insurance", issuer: insurer.did },
  ]);
});

it("names what is missing or wrong, and records nothing", async () => {
  const [agent, size] = [gate.newAgent(), await gate.size()];
  const missing = await refused(gate.apply(await carrying(agent, vouch(agent))), REQUIRED);
  expect(missing.details).toEqual(requires[1]);
  const borrowed = await refused(gate.apply(await carrying(agent, vouch(gate.newAgent()), insure(agent))), REQUIRED);
  expect(borrowed.message).toContain("its subject is not this agent");
  expect(await gate.size()).toBe(size);
});

it.each([
  [undefined],
  ["text"],
  [[null, 1, []]],
  [[{ type: "Insurance" }]],
  [[{ type: "Insurance", "@context": V2, issuer: insurer.did, proof: [null, {}] }]],
])("refuses the credentials %j", (credentials) => refused(gate.apply({ submission: { credentials } }), REQUIRED));

it("checks at most eight credentials", async () => {
  const agent = gate.newAgent();
  const many = await carrying(agent, insure(agent), ...Array(8).fill(vouch(agent)));
  expect((await refused(gate.apply(many), REQUIRED)).message).toContain("at most 8");
});

it("could not establish an attestation with a status, unless a known no settles it", async () => {
  const agent = gate.newAgent();
  const status = { credentialStatus: { type: "BitstringStatusListEntry" } };
  const revocable = withProof({ ...(await vouch(agent)), ...status }, operator, { proofPurpose: "assertionMethod" });
  await refused(gate.apply(await carrying(agent, revocable, insure(agent))), "indeterminate");
  await refused(gate.apply(await carrying(agent, revocable)), REQUIRED);
  await gate.apply(await carrying(agent, revocable, vouch(agent), insure(agent)));
});

it("counts attempts for each agent that an attestation names", async () => {
  const fleet = [gate.newAgent(), gate.newAgent(), gate.newAgent()];
  const subjects = fleet.map(({ did }) => ({ id: did }));
  const type = ["VerifiableCredential", "OperatorAttestation"];
  const shared = await sign2020(
    { "@context": [V2, UNDEFINED_TERMS], type, issuer: operator.did, credentialSubject: subjects },
    operator,
  );
  const apply = async (agent) => gate.apply(await carrying(agent, shared, insure(agent)));
  for (const agent of [...fleet, ...fleet]) await apply(agent);
  await refused(apply(fleet[0]), "agent-admission/apply:tooManyAttempts");
  gate.advance(DAY);
  await apply(fleet[0]);
});
