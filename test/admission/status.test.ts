import { expect, it } from "vitest";
import { RelyingPartyClient } from "../../src/client/relying-party.js";
import { signerFromSeed } from "../../src/crypto/sodium.js";
import { DAY } from "../../src/crypto/time.js";
import { TASKS } from "../../src/protocol/catalogue.js";
import { refused, TestGate } from "../support/gate.js";

const UNKNOWN = "agent-admission/status:unknownAgent";

async function twoPolicies(settings) {
  const gate = await TestGate.prepare({ settings });
  gate.writePolicy({ id: "second" });
  return gate;
}

const unsigned = (gate, payload) =>
  gate.post({ id: "any", type: TASKS.status.type, issuer: gate.relyingParty.did, recipient: gate.did, payload });

it("reports the newest credential, or the one under a policy, until it expires", async () => {
  const gate = await (await twoPolicies()).serve();
  const first = await gate.admit();
  const second = await gate.admit({ agent: first.client, policy: "second" });
  const { agent } = first;

  expect((await unsigned(gate, { agent })).reply.payload.credentialId).toBe(second.credentialId);
  expect(await gate.relyingParty.status({ agent, policy: "treasury" })).toMatchObject({
    credentialId: first.credentialId,
    standing: "admitted",
    validUntil: first.credential.validUntil,
  });
  await refused(gate.relyingParty.status({ agent, policy: "third" }), UNKNOWN);
  await refused(gate.relyingParty.status({ agent: gate.did, credentialId: first.credentialId }), UNKNOWN);
  expect((await unsigned(gate, {})).code).toBe("malformedRequest");

  gate.advance(30 * DAY);
  expect(await gate.relyingParty.status(first)).toMatchObject({ standing: "expired", revoked: false });
});

it("can be kept to relying parties of the policy, without telling others who exists", async () => {
  const limited = signerFromSeed();
  const gate = await twoPolicies({ statusAccess: "relyingParties" });
  gate.writeSettings({ relyingParties: [...gate.settings.relyingParties, { did: limited.did, policies: ["second"] }] });
  await gate.serve();
  const { agent, client } = await gate.admit();
  const askedBy = (signer, about = agent) => new RelyingPartyClient(gate.connect(signer)).status({ agent: about });

  for (const signer of [gate.relyingPartySigner, gate.supervisorSigner, client.connection.signer]) {
    expect((await askedBy(signer)).standing).toBe("admitted");
  }
  await refused(askedBy(limited), "permissionDenied");
  for (const about of [agent, gate.did]) await refused(askedBy(signerFromSeed(), about), "permissionDenied");
  expect((await unsigned(gate, { agent })).code).toBe("permissionDenied");
  const timeless = await gate.document(gate.relyingPartySigner, "status", { agent }, { issuedAt: undefined });
  expect((await gate.post(timeless)).code).toBe("permissionDenied");
});

it("tells only the agent itself how its application stands", async () => {
  const gate = await TestGate.start();
  const { agent, client, applicationId } = await gate.approved();
  const ask = async (signer) =>
    (await refused(new RelyingPartyClient(gate.connect(signer)).status({ agent }), UNKNOWN)).message;
  expect(await ask(client.connection.signer)).toContain(`${applicationId} has been approved`);
  expect(await ask(gate.relyingPartySigner)).not.toMatch(new RegExp(`${applicationId}|approved`));
});
