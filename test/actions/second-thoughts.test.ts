import { beforeAll, expect, it } from "vitest";
import { gist } from "../support/actions.js";
import { backOffice } from "../support/back-office.js";
import { refused } from "../support/gate.js";

// Reviews, reports and withdrawals that come after another one.

let gate;
let agent;
beforeAll(async () => {
  gate = await backOffice(`
actions:
  pay: { params: { amount: number } }
  read: { reversible: true }
rules: [{ id: large, action: pay, when: params.amount > 100, then: ESCALATE, approvals: 2 }]`);
  agent = await gate.agent();
});

const pay = (amount) => agent.ask("pay", { amount });
const PROMISE = { reportWithin: 60 };

it.each([
  ["withdraw", "alreadyReviewed"],
  ["deny", "notApproved"],
])("leaves no approval to withdraw after a supervisor says %s", async (decision, code) => {
  const escalated = await pay(200);
  await gate.supervisor.review(escalated, "approve");
  await gate.second.review(escalated, decision);
  await refused(gate.supervisor.review(escalated, "withdraw"), `action/review:${code}`);
});

it("lets no second execution report settle an unknown one", async () => {
  const decision = await gate.execute(await pay(1), "unknown");
  await refused(gate.report(decision, "failed"), "action/report:alreadyReported");
  expect(await gist(pay(1))).toBe("ESCALATE outcomeUnknown");
});

it("lets no execution report settle an enforcement that the redeemer called unknown", async () => {
  const decision = await pay(5);
  await gate.redeem(decision);
  await gate.report(decision, "unknown", "enforcement");
  await gate.report(decision, "failed");
  expect(await gist(pay(5))).toBe("ESCALATE outcomeUnknown");
});

it("lets no enforcement report end a hold, and none of the agent's begin one", async () => {
  const [held, free] = [await pay(2), await pay(3)];
  await gate.redeem(held, PROMISE);
  await gate.redeem(free);
  await agent.client.reportEnforcement(held.decisionId, "failed");
  await gate.report(held, "succeeded", "enforcement");
  await agent.client.reportEnforcement(free.decisionId, "unknown");
  expect([await gist(pay(2)), await gist(pay(3))]).toEqual(["DENY attemptInProgress", "ALLOW allowed"]);
});

it("lets no report on a refused redemption settle the one that was allowed", async () => {
  const decision = await pay(7);
  await gate.redeem(decision, PROMISE);
  await refused(gate.report(await gate.redeem(decision), "failed"), "permissionDenied");
  expect(await gist(pay(7))).toBe("DENY attemptInProgress");
});

it("lets no observation replace one that was known", async () => {
  const decision = await gate.execute(await pay(6));
  await gate.report(decision, "succeeded", "observation");
  await refused(gate.report(decision, "failed", "observation"), "action/report:alreadyReported");
});

it("keeps an observation's result against a later unknown one from the execution", async () => {
  const decision = await pay(4);
  await gate.redeem(decision);
  await gate.report(decision, "succeeded", "observation");
  await gate.report(decision, "unknown");
  expect(await gist(pay(4))).toBe("ALLOW allowed");
});

it("shows a supervisor no unsettled attempt for a reversible action", async () => {
  const reader = await gate.agent();
  await gate.execute(await reader.ask("read"), "unknown");
  await gate.redeem(await reader.ask("read"), PROMISE);
  gate.advance(PROMISE.reportWithin * 1000);
  expect((await gate.supervisor.agent(reader.agent)).unsettled).toEqual([]);
});

it("lets a delegate withdraw what it passed on, and tells a stranger nothing", async () => {
  const middle = await gate.delegateOf(agent);
  const leaf = await gate.delegateOf(middle);
  await middle.client.withdraw(leaf.delegation);
  expect(await gist(leaf.ask("read"))).toBe("DENY delegationWithdrawn");
  await refused(gate.newAgent().withdraw("del-none"), "permissionDenied");
});
