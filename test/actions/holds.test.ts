import { beforeAll, expect, it } from "vitest";
import { RelyingPartyClient } from "../../src/client/relying-party.js";
import { SECOND } from "../../src/crypto/time.js";
import { gist } from "../support/actions.js";
import { backOffice, expectSoundLedger } from "../support/back-office.js";
import { refused } from "../support/gate.js";

let gate;
let agent;
beforeAll(async () => {
  gate = await backOffice(`
actions:
  pay: { params: { amount: number } }
  write: { params: { path: { type: string, format: path }, force: { type: boolean, default: false } } }
  push: { idempotent: true }
  read: { reversible: true }`);
  agent = await gate.agent();
});

const pay = (amount, options) => agent.ask("pay", { amount }, options);
const PROMISE = { reportWithin: 30 };

it.each([
  ["succeeded", 1],
  ["failed", 2],
])("holds a repeat back until the promised report says %s", async (result, amount) => {
  const [first, spare] = [await pay(amount), await pay(amount)];
  await gate.redeem(first, PROMISE);
  const held = { outcome: "DENY", reason: "attemptInProgress", evaluation: "complete", retryable: true };
  expect([await pay(amount), await gate.redeem(spare)]).toMatchObject([held, held]);
  expect(await gist(pay(amount + 0.5))).toBe("ALLOW allowed");
  expect((await gate.supervisor.agent(agent.agent)).unsettled).toEqual([]);
  await gate.report(first, result);
  expect(await gist(gate.redeem(spare))).toBe("ALLOW allowed");
});

it("takes a broken promise for an unknown outcome, which a late report settles", async () => {
  const first = await pay(3);
  await gate.redeem(first, PROMISE);
  gate.advance(30 * SECOND);
  expect(await gist(pay(3))).toBe("ESCALATE outcomeUnknown");
  expect((await gate.supervisor.agent(agent.agent)).unsettled).toMatchObject([{ decisionId: first.decisionId }]);
  await gate.report(first, "succeeded");
  expect(await gist(pay(3))).toBe("ALLOW allowed");
});

it("lets a supervisor allow another attempt after a broken promise", async () => {
  await gate.redeem(await pay(4), PROMISE);
  gate.advance(30 * SECOND);
  const escalated = await pay(4);
  await gate.supervisor.review(escalated, "approve");
  await gate.execute(await pay(4, { approval: escalated.decisionId }));
  expect(await gist(pay(4))).toBe("ALLOW allowed");
});

it("holds nothing back for a promise whose redemption was refused", async () => {
  const { grant, action } = await pay(8);
  const refusal = gate.redeem({ grant, action: { ...action, target: "other" } }, PROMISE);
  expect(await gist(refusal)).toBe("DENY grantMismatch");
  expect(await gist(pay(8))).toBe("ALLOW allowed");
});

it("is not revived by a second unknown report, once an approved attempt has taken its place", async () => {
  const first = await gate.execute(await pay(9), "unknown");
  const escalated = await pay(9);
  await gate.supervisor.review(escalated, "approve");
  await gate.execute(await pay(9, { approval: escalated.decisionId }));
  await gate.report(first, "unknown", "observation");
  expect(await gist(pay(9))).toBe("ALLOW allowed");
});

it("ends the wait when the report is unknown", async () => {
  const first = await pay(5);
  await gate.redeem(first, PROMISE);
  await gate.report(first, "unknown");
  expect(await gist(pay(5))).toBe("ESCALATE outcomeUnknown");
});

it("holds an agent and its delegates together, however the action is spelled", async () => {
  const [helper, other] = [await gate.delegateOf(agent), await gate.delegateOf(agent)];
  await gate.execute(await helper.ask("write", { path: "/srv/a" }), "unknown");
  for (const who of [agent, other])
    expect(await gist(who.ask("write", { path: "/srv/b/../a/", force: false }))).toBe("ESCALATE outcomeUnknown");
  expect(await gist((await gate.agent()).ask("write", { path: "/srv/a" }))).toBe("ALLOW allowed");

  await gate.execute(await agent.ask("wire", {}), "unknown");
  expect(await gist(other.ask("wire"))).toBe("ESCALATE outcomeUnknown");
});

it("follows a key onto its own credential or another root, until an approved attempt takes its place", async () => {
  const [root, other, own] = [await gate.agent(), await gate.agent(), await gate.agent()];
  const [viaRoot, viaOther] = [
    await gate.delegateOf(root, ["*"], own.client),
    await gate.delegateOf(other, ["*"], own.client),
  ];
  const first = await gate.execute(await viaRoot.ask("pay", { amount: 5 }), "unknown");
  const askAll = () => Promise.all([root, own, viaRoot, viaOther].map((who) => gist(who.ask("pay", { amount: 5 }))));
  expect(await askAll()).toEqual(Array(4).fill("ESCALATE outcomeUnknown"));
  expect((await gate.supervisor.agent(own.agent)).unsettled).toMatchObject([{ decisionId: first.decisionId }]);

  const escalated = await root.ask("pay", { amount: 5 });
  await gate.supervisor.review(escalated, "approve");
  await gate.execute(await root.ask("pay", { amount: 5 }, { approval: escalated.decisionId }));
  expect(await askAll()).toEqual(Array(4).fill("ALLOW allowed"));
});

it("outlasts a version that adds a default, for the agent and its delegates", async () => {
  const policy = (more) => `actions: { pay: { params: { currency: { type: string, default: USD }${more} } } }`;
  const gate = await backOffice(policy(""));
  const root = await gate.agent();
  const helper = await gate.delegateOf(root);
  const first = await gate.execute(await helper.ask("pay"), "unknown");
  await gate.publish(policy(", express: { type: boolean, default: false }"));
  const askBoth = () => Promise.all([root, helper].map((who) => gist(who.ask("pay"))));
  expect(await askBoth()).toEqual(Array(2).fill("ESCALATE outcomeUnknown"));
  await gate.report(first, "failed", "observation");
  expect(await askBoth()).toEqual(Array(2).fill("ALLOW allowed"));
});

it("ends with a later attempt's result, where no approval was needed for that attempt", async () => {
  const gate = await backOffice("actions: { push: { idempotent: true }, pull: { idempotent: true } }");
  const agent = await gate.agent();
  for (const operation of ["push", "pull"]) await gate.execute(await agent.ask(operation), "unknown");
  await gate.execute(await agent.ask("push"));
  await gate.publish("actions: { push: {}, pull: {} }");
  expect(await gist(agent.ask("push"))).toBe("ALLOW allowed");
  expect(await gist(agent.ask("pull"))).toBe("ESCALATE outcomeUnknown");
});

it("is not escaped with a grant from before its action was costly", async () => {
  const gate = await backOffice("actions: { pay: { reversible: true } }");
  const granted = await (await gate.agent()).ask("pay");
  await gate.publish("actions: { pay: {} }");
  expect(await gist(gate.redeem(granted))).toBe("DENY grantExpired");
});

it.each(["push", "read"])("holds nothing back for %s, which is harmless to repeat", async (operation) => {
  const first = await agent.ask(operation);
  await gate.redeem(first, PROMISE);
  expect(await gist(agent.ask(operation))).toBe("ALLOW allowed");
  await gate.report(first, "unknown");
  expect(await gist(agent.ask(operation))).toBe("ALLOW allowed");
  await expectSoundLedger(gate);
});

it("refuses a promise of more than an hour", async () => {
  await refused(gate.redeem(await pay(6), { reportWithin: 3601 }), "malformedRequest");
});

it("keeps a relying party's key from being an agent, and an agent's from vouching for itself", async () => {
  const asAgent = gate.newAgent(gate.relyingPartySigner);
  await refused(gate.apply({ agent: asAgent }), "permissionDenied");
  await refused(gate.delegateOf(agent, ["*"], asAgent), "authority/delegate:delegateIneligible");

  const helper = await gate.delegateOf(agent);
  gate.writeSettings({ relyingParties: [{ did: agent.agent }] });
  await gate.running.reload();
  const itself = new RelyingPartyClient(gate.connect(agent.client.connection.signer));
  for (const { grant, action } of [await pay(7), await helper.ask("pay", { amount: 7 })])
    await refused(itself.redeem(grant, action), "permissionDenied");
  await refused(itself.report((await agent.ask("read")).decisionId, "execution", "failed"), "permissionDenied");
});
