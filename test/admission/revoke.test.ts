import { beforeAll, expect, it } from "vitest";
import { SupervisorClient } from "../../src/client/supervisor.js";
import { signerFromSeed } from "../../src/crypto/sodium.js";
import { refused, TestGate } from "../support/gate.js";

const code = (name) => `agent-admission/revoke:${name}`;
const elsewhere = signerFromSeed();
const byApplication = ({ agent, applicationId }) => ({ agent, credentialId: applicationId });
let gate;
beforeAll(async () => {
  gate = await TestGate.prepare();
  gate.writeSettings({ supervisors: [...gate.settings.supervisors, { did: elsewhere.did, policies: ["another"] }] });
  await gate.serve();
});

it("is for supervisors of the policy, and needs the right agent", async () => {
  const admitted = await gate.admit();
  for (const signer of [elsewhere, admitted.client.connection.signer]) {
    await refused(new SupervisorClient(gate.connect(signer)).revoke(admitted, "No."), "permissionDenied");
  }
  await refused(gate.supervisor.revoke({ ...admitted, agent: elsewhere.did }, "No."), code("unknownCredential"));
  await refused(gate.supervisor.revoke(byApplication(await gate.answered()), "No."), code("unknownCredential"));
  expect((await gate.relyingParty.status(admitted)).revoked).toBe(false);
});

it("does not tell a stranger which credentials exist", async () => {
  const unknown = { agent: elsewhere.did, credentialId: "0".repeat(64) };
  await refused(new SupervisorClient(gate.connect()).revoke(unknown, "No."), "permissionDenied");
});

it("is permanent, and closes what the agent had under way", async () => {
  const admitted = await gate.admit();
  const next = await gate.approved({ agent: admitted.client });
  await next.client.requestOffer(next.applicationId);

  const { credentialId, revokedAt } = await gate.supervisor.revoke(byApplication(admitted), "Left its scope.");
  expect(credentialId).toBe(admitted.credentialId);
  await refused(gate.supervisor.revoke(admitted, "Again."), code("alreadyRevoked"));
  for (const { applicationId } of [admitted, next])
    await refused(admitted.client.collect(applicationId), "agent-admission/issue:revoked");
  expect(await gate.relyingParty.status({ agent: admitted.agent })).toMatchObject({
    credentialId,
    revoked: true,
    revokedAt,
  });

  await gate.admit({ agent: admitted.client });
  expect((await gate.relyingParty.status({ credentialId })).standing).toBe("revoked");
});

it.each([true, false])(
  "withdraws an approved application (offer fetched: %s), and leaves an earlier credential",
  async (fetched) => {
    const earlier = await gate.admit();
    const application = await gate.approved({ agent: earlier.client });
    if (fetched) await application.client.requestOffer(application.applicationId);

    await gate.supervisor.revoke(byApplication(application), "Approved by mistake.");
    await refused(application.client.collect(application.applicationId), "agent-admission/issue:revoked");
    await refused(gate.supervisor.revoke(byApplication(application), "Again."), code("alreadyRevoked"));
    expect((await gate.relyingParty.status(earlier)).standing).toBe("admitted");
  },
);

it("records one entry when the agent had nothing under way", async () => {
  const admitted = await gate.admit();
  const size = await gate.size();
  await gate.supervisor.revoke(admitted, "Ended.");
  expect(await gate.size()).toBe(size + 1);
});
