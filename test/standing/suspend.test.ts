import { expect, it } from "vitest";
import { SupervisorClient } from "../../src/client/supervisor.js";
import { HOUR } from "../../src/crypto/time.js";
import { verify } from "../../src/evidence/verify.js";
import { NS } from "../../src/protocol/catalogue.js";
import { gist } from "../support/actions.js";
import { backOffice, expectSoundLedger } from "../support/back-office.js";
import { refused } from "../support/gate.js";
import { statusBit } from "../support/status-bits.js";

const policy = "treasury";
const suspend = (gate, { agent } = {}) => gate.supervisor.suspend({ policy, agent }, "An incident.");
const resume = (gate, { agent } = {}) => gate.supervisor.resume({ policy, agent }, "Over.");
const pings = (...agents) => Promise.all(agents.map((who) => gist(who.ask("ping"))));
const [ALLOWED, SUSPENDED] = ["ALLOW allowed", "DENY suspended"];

it("stops a key wherever it is in a chain, and nobody else", async () => {
  const gate = await backOffice();
  const [root, other] = [await gate.agent(), await gate.agent()];
  const middle = await gate.delegateOf(root);
  const leaf = await gate.delegateOf(middle);
  const granted = await leaf.ask("pay");

  await suspend(gate, middle);
  expect(await pings(root, middle, leaf, other)).toEqual([ALLOWED, SUSPENDED, SUSPENDED, ALLOWED]);
  expect(await gist(gate.redeem(granted))).toBe(SUSPENDED);
  const recorded = async (who) => (await gate.inputsOf(await who.ask("ping"))).suspension;
  expect([await recorded(leaf), await recorded(root)]).toMatchObject([
    { reason: "suspended", value: middle.agent },
    { reason: "none" },
  ]);
  await resume(gate, middle);
  await suspend(gate, root);
  expect(await pings(root, middle, leaf, other)).toEqual([SUSPENDED, SUSPENDED, SUSPENDED, ALLOWED]);
  for (const who of [root, middle]) await refused(gate.delegateOf(who), "permissionDenied");
  await resume(gate, root);
  expect(await gist(gate.redeem(granted))).toBe(ALLOWED);
  await expectSoundLedger(gate);
});

it("lifts an agent's suspension and its policy's separately, and neither by a restart or a new credential", async () => {
  const gate = await backOffice();
  const [agent, other] = [await gate.agent(), await gate.agent()];
  await suspend(gate, agent);
  expect((await suspend(gate)).ext[NS].changed).toBe(true);
  expect((await suspend(gate)).ext[NS].changed).toBe(false);
  expect((await resume(gate, other)).ext[NS]).toEqual({ changed: false, suspended: true });
  await gate.restart();
  await gate.agent(agent.client);
  expect(await pings(agent, other)).toEqual([SUSPENDED, SUSPENDED]);
  await resume(gate);
  expect(await pings(agent, other)).toEqual([SUSPENDED, ALLOWED]);
  expect((await gate.supervisor.overview()).suspensions).toEqual([{ policy, agent: agent.agent }]);
  expect((await gate.supervisor.agent(agent.agent)).standings).toMatchObject([{ standing: "suspended", scope: [] }]);
});

it("shows in the status and in a bundle, until the bundle is too old to say", async () => {
  const gate = await backOffice();
  const agent = await gate.agent();
  await suspend(gate);
  expect(await gate.relyingParty.status(agent)).toMatchObject({ standing: "suspended", revoked: false, scope: [] });
  const bundle = await gate.relyingParty.evidence(agent.credentialId);
  expect((await verify(bundle, { gate: gate.did })).outcome).toBe("refuted");
  expect((await verify(bundle, { gate: gate.did, now: Date.now() + HOUR })).outcome).toBe("unknown");
  await gate.supervisor.revoke(agent, "For good.");
  expect((await gate.relyingParty.status(agent)).standing).toBe("revoked");
});

it("keeps a second status list where the policy asks for one", async () => {
  const gate = await backOffice("suspensionList: true");
  const [agent, other] = [await gate.agent(), await gate.agent()];
  const bits = (...holders) => Promise.all(holders.map(({ credential }) => statusBit(credential.credentialStatus[1])));
  expect(agent.credential.credentialStatus.map((entry) => entry.statusPurpose)).toEqual(["revocation", "suspension"]);
  expect((await verify(await gate.relyingParty.evidence(agent.credentialId), { gate: gate.did })).outcome).toBe(
    "admitted",
  );

  await suspend(gate, agent);
  expect(await bits(agent, other)).toEqual([true, false]);
  await suspend(gate);
  const late = await gate.agent();
  await resume(gate, other);
  expect(await bits(agent, other, late)).toEqual([true, true, true]);
  await resume(gate);
  expect(await bits(agent, other, late)).toEqual([true, false, false]);
  expect(await statusBit(agent.credential.credentialStatus[0])).toBe(false);
  await expectSoundLedger(gate);
});

it("refuses what would stop nobody, and anyone but a supervisor", async () => {
  const gate = await backOffice();
  const agent = await gate.agent();
  await refused(gate.supervisor.suspend({ policy: "tresury" }, "A typo."), "authority/suspend:unknownPolicy");
  for (const typo of [agent.agent.slice(0, -1), `${agent.agent}#key`, "payments-bot"])
    await refused(suspend(gate, { agent: typo }), "malformedRequest");

  const itself = new SupervisorClient(gate.connect(agent.client.connection.signer));
  await refused(itself.suspend({ policy }, "No."), "permissionDenied");
  await suspend(gate, agent);
  gate.writeSettings({ supervisors: [{ did: agent.agent }] });
  await gate.running.reload();
  await refused(itself.resume({ policy, agent: agent.agent }, "No."), "permissionDenied");
});

it("suspends during a ledger fault, but neither resumes nor delegates", async () => {
  const gate = await backOffice();
  const [agent, other] = [await gate.agent(), await gate.agent()];
  await gate.inner.ledger.setFault("a test");
  await suspend(gate, agent);
  await refused(resume(gate, agent), "unavailable");
  await refused(gate.delegateOf(other), "unavailable");
  expect(await pings(agent)).toEqual([SUSPENDED]);
});

it("says that nothing is suspended once the last suspension is lifted", async () => {
  const gate = await backOffice();
  await suspend(gate);
  expect((await resume(gate)).ext[NS]).toEqual({ changed: true, suspended: false });
});
