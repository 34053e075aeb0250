import { beforeAll, expect, it } from "vitest";
import { RelyingPartyClient } from "../../src/client/relying-party.js";
import { SupervisorClient } from "../../src/client/supervisor.js";
import { signerFromSeed } from "../../src/crypto/sodium.js";
import { NS } from "../../src/protocol/catalogue.js";
import { gist } from "../support/actions.js";
import { backOffice } from "../support/back-office.js";
import { refused } from "../support/gate.js";

let gate;
let agent;
let another;
beforeAll(async () => {
  gate = await backOffice(`
actions: { read: { reversible: true }, peek: { reversible: true } }
rules: [{ id: never, action: peek, then: DENY }]`);
  another = new RelyingPartyClient(gate.connect());
  gate.writeSettings({ relyingParties: [...gate.settings.relyingParties, { did: another.did }] });
  await gate.running.reload();
  agent = await gate.agent();
});

it("takes a reversible action's result from whoever asked, if it was allowed and nobody else redeemed it", async () => {
  const ask = (operation) => gate.relyingParty.decide({ agent: agent.agent, operation });
  const [allowed, denied, redeemed] = [await ask("read"), await ask("peek"), await ask("read")];
  await another.redeem(redeemed.grant, { agent: agent.agent, operation: "read" });

  await refused(another.report(allowed.decisionId, "execution", "failed"), "permissionDenied");
  for (const decision of [denied, redeemed]) await refused(gate.report(decision, "failed"), "permissionDenied");
  await gate.report(allowed, "failed");
});

it("takes a delegate's report of enforcement", async () => {
  const helper = await gate.delegateOf(agent);
  const { decisionId } = await helper.ask("read");
  expect(await helper.client.reportEnforcement(decisionId, "succeeded")).toMatchObject({ decisionId });
});

it("lets a delegation serve under no other policy than its own", async () => {
  const helper = await gate.delegateOf(agent);
  expect(await gist(helper.ask("read", undefined, { policy: "elsewhere" }))).toBe("DENY delegationUnknown");
});

it("does not tell a stranger which applications exist", async () => {
  const stranger = new SupervisorClient(gate.connect(signerFromSeed()));
  await refused(stranger.approve({ agent: agent.agent, applicationId: "app-none" }), "permissionDenied");
});

it("does not tell a stranger which escalations exist, nor whether a grant is the gate's", async () => {
  const connection = gate.connect(signerFromSeed());
  const unknown = { decisionId: "dec-none", actionDigest: "0".repeat(64) };
  await refused(new SupervisorClient(connection).review(unknown, "approve"), "permissionDenied");
  const action = { agent: agent.agent, operation: "read" };
  await refused(new RelyingPartyClient(connection).redeem("forged", action), "permissionDenied");
});

it("suspends a DID that is not a key", async () => {
  const { ext } = await gate.supervisor.suspend({ policy: "treasury", agent: "did:web:agent.example" }, "An incident.");
  expect(ext[NS]).toEqual({ changed: true, suspended: true });
});

it("accepts a session's token only with its holder's own document", async () => {
  const { token } = await gate.relyingParty.connection.send("openSession", {});
  const post = async ({ connection: { signer } }) => {
    const document = await gate.document(signer, "decide", { action: { agent: agent.agent, operation: "read" } });
    return (await gate.post(document, { authorization: `Bearer ${token}` })).code;
  };
  expect([await post(gate.relyingParty), await post(another)]).toEqual([undefined, "identityMismatch"]);
});
