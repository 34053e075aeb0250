import { beforeAll, expect, it } from "vitest";
import { resultsOf } from "../../src/actions/reported-results.js";
import { RelyingPartyClient } from "../../src/client/relying-party.js";
import { signerFromSeed } from "../../src/crypto/sodium.js";
import { gist, pay, read } from "../support/actions.js";
import { refused, TestGate } from "../support/gate.js";

const another = signerFromSeed();
let gate;
let admitted;
beforeAll(async () => {
  gate = await TestGate.prepare();
  gate.writeSettings({ relyingParties: [...gate.settings.relyingParties, { did: another.did }] });
  admitted = await (await gate.serve()).admit();
});

const report = ({ decisionId }, stage, result, by = gate.relyingPartySigner) =>
  new RelyingPartyClient(gate.connect(by)).report(decisionId, stage, result);

async function attempt(action, options) {
  const decision = await admitted.client.decide(action, options);
  expect((await gate.relyingParty.redeem(decision.grant, action)).outcome).toBe("ALLOW");
  return decision;
}

it("keeps each stage as a record of its own, once", async () => {
  const decision = await attempt(pay(admitted, 1));
  const entries = [];
  for (const [stage, result] of [
    ["enforcement", "succeeded"],
    ["execution", "failed"],
    ["observation", "failed"],
  ]) {
    const { evidenceDigest } = await report(decision, stage, result);
    expect((await report(decision, stage, result)).evidenceDigest).toBe(evidenceDigest);
    entries.push(await gate.relyingParty.entry(evidenceDigest));
  }
  expect(entries).toMatchObject([
    { stage: "enforcement" },
    { stage: "execution", result: "failed" },
    { stage: "observation" },
  ]);
  await refused(report(decision, "execution", "succeeded"), "action/report:alreadyReported");
  await refused(report({ decisionId: "dec-none" }, "execution", "failed"), "action/report:unknownDecision");
});

it("takes execution from the redeemer alone, and only enforcement from the agent", async () => {
  const decision = await attempt(pay(admitted, 2));
  const { signer } = admitted.client.connection;
  await admitted.client.reportEnforcement(decision.decisionId, "succeeded");
  for (const by of [signer, another, gate.supervisorSigner])
    await refused(report(decision, "observation", "succeeded", by), "permissionDenied");

  await refused(report(await gate.relyingParty.decide(pay(admitted, 3)), "execution", "succeeded"), "permissionDenied");
  await report(await gate.relyingParty.decide(pay(admitted, 20000)), "enforcement", "succeeded");
  await report(await gate.relyingParty.decide(read(admitted)), "execution", "unknown");
  expect(await gist(gate.relyingParty.decide(read(admitted)))).toBe("ALLOW allowed");
});

it("escalates a costly action whose outcome is unknown, until an observation settles it", async () => {
  const action = pay(admitted, 4);
  const spare = await admitted.client.decide(action);
  const decision = await attempt(action);
  await report(decision, "execution", "unknown");
  expect(await gist(gate.relyingParty.redeem(spare.grant, action))).toBe("ESCALATE outcomeUnknown");
  await report(decision, "observation", "unknown");
  expect(await gist(admitted.client.decide(action))).toBe("ESCALATE outcomeUnknown");
  expect(await gist(admitted.client.decide(pay(admitted, 5)))).toBe("ALLOW allowed");
  await report(decision, "observation", "failed");
  expect(await gist(admitted.client.decide(action))).toBe("ALLOW allowed");
});

it("lets a supervisor who was shown the unknown outcome allow another attempt", async () => {
  const action = pay(admitted, 6000);
  const approval = async () => {
    const escalated = await admitted.client.decide(action);
    await gate.supervisor.review(escalated, "approve");
    return { approval: escalated.decisionId };
  };
  const [first, unaware] = [await approval(), await approval()];
  await report(await attempt(action, first), "execution", "unknown");
  expect(await gist(admitted.client.decide(action, unaware))).toBe("ESCALATE outcomeUnknown");
  await report(await attempt(action, await approval()), "execution", "succeeded");
  expect(await gist(admitted.client.decide(action))).toBe("ESCALATE rule");
});

it("is not cleared by news of another attempt that was already under way", async () => {
  const action = pay(admitted, 7);
  const [first, second, third] = [await attempt(action), await attempt(action), await attempt(action)];
  await report(second, "execution", "unknown");
  await report(third, "enforcement", "unknown");
  await report(first, "execution", "failed");
  await report(second, "observation", "failed");
  expect(await gist(admitted.client.decide(action))).toBe("ESCALATE outcomeUnknown");
  await report(third, "observation", "succeeded");
  expect(await gist(admitted.client.decide(action))).toBe("ALLOW allowed");
});

it("does not tell a stranger which decisions exist", async () => {
  await refused(report({ decisionId: "dec-none" }, "enforcement", "failed", signerFromSeed()), "permissionDenied");
});

it.each([
  ["execution", ["unknown", "failed"], "unknown"],
  ["observation", ["unknown", "failed"], "failed"],
  ["observation", ["succeeded", "failed"], "unknown"],
])("takes reports of %s that say %j for an effect of %s", (stage, results, effect) => {
  expect(resultsOf(results.map((result) => ({ stage, result }))).effect).toBe(effect);
});
