import { beforeAll, expect, it } from "vitest";
import { timestamp } from "../../src/crypto/time.js";
import { gist } from "../support/actions.js";
import { backOffice } from "../support/back-office.js";
import { refused } from "../support/gate.js";

// What is answered when several checks have something to say about one action.

let gate;
let agent;
beforeAll(async () => {
  gate = await backOffice(`
actions:
  pay: { params: { amount: number } }
  wire: { params: { amount: number } }
  ship: { params: { amount: number } }
history:
  paid: { of: pay, sum: params.amount }
rules:
  - { id: bulky, action: ship, when: params.amount > 100, then: ESCALATE }
  - { id: stormy, action: ship, when: signals.risk > 0.7, then: DEGRADE, permit: [ping] }
  - { id: large, action: pay, when: params.amount > 100, then: ESCALATE }
  - { id: cap, action: pay, when: history.paid + params.amount > 1000, then: DENY }
  - { id: risky, action: wire, when: signals.risk > 0.7 && params.amount > 100, then: DENY, whenUnknown: ESCALATE }
  - { id: odd, action: wire, when: signals.risk > 0.5, then: ESCALATE, whenUnknown: ESCALATE }`);
  agent = await gate.agent();
});

async function running(who, amount) {
  const escalated = await who.ask("pay", { amount });
  await gate.supervisor.review(escalated, "approve");
  await gate.redeem(await who.ask("pay", { amount }, { approval: escalated.decisionId }), { reportWithin: 60 });
}

it("puts a refusal that may pass before an escalation, and a final refusal before both", async () => {
  const payer = await gate.agent();
  await running(payer, 400);
  expect(await gist(payer.ask("pay", { amount: 400 }))).toBe("DENY attemptInProgress");
  await running(payer, 500);
  expect(await payer.ask("pay", { amount: 400 })).toMatchObject({ outcome: "DENY", reason: "rule", retryable: false });
});

it("gives no grant and adds nothing to a total for an action that is refused or escalated", async () => {
  for (const amount of [1001, 1000, 999]) expect(await agent.ask("pay", { amount })).not.toHaveProperty("grant");
  expect(await gist(agent.ask("pay", { amount: 100 }))).toBe("ALLOW allowed");
});

it.each([
  [200, { reason: "evaluationIncomplete", evaluation: "incomplete", retryable: true }],
  [1, { reason: "outcomeUnknown", evaluation: "complete", retryable: false }],
])("calls an escalation of %d incomplete only if a missing signal could have denied it", async (amount, expected) => {
  gate.risk.answer = () => ({ value: 0.1, asOf: timestamp(gate.clock()) });
  await gate.execute(await agent.ask("wire", { amount }), "unknown");
  gate.risk.answer = () => undefined;

  const escalated = await agent.ask("wire", { amount });
  expect(escalated).toMatchObject({ outcome: "ESCALATE", ...expected });
  const pending = await agent.ask("wire", { amount }, { approval: escalated.decisionId });
  expect(pending).toMatchObject({ ...expected, reason: "approvalPending" });
});

const setRisk = (value) => {
  gate.risk.answer = () => ({ value, asOf: timestamp(gate.clock()) });
};

it("lets no approval, awaited or given, override DEGRADE, and does not spend it", async () => {
  setRisk(0.1);
  const escalated = await agent.ask("ship", { amount: 200 });
  const ship = () => agent.ask("ship", { amount: 200 }, { approval: escalated.decisionId });
  setRisk(0.9);
  expect(await gist(ship())).toBe("DEGRADE rule");
  await gate.supervisor.review(escalated, "approve");
  expect(await gist(ship())).toBe("DEGRADE rule");
  setRisk(0.1);
  const granted = await ship();
  expect(await gist(granted)).toBe("ALLOW approved");
  setRisk(0.9);
  expect(await gist(gate.redeem(granted))).toBe("DEGRADE rule");
});

it("puts DEGRADE before an unknown outcome, and asks no supervisor", async () => {
  setRisk(0.1);
  await gate.execute(await agent.ask("ship", { amount: 1 }), "unknown");
  setRisk(0.9);
  const degraded = await agent.ask("ship", { amount: 1 });
  expect(await gist(degraded)).toBe("DEGRADE rule");
  await refused(gate.supervisor.review(degraded, "approve"), "action/review:unknownDecision");
});

it("gives its reason for an approval that a supervisor gave despite a missing signal", async () => {
  gate.risk.answer = () => undefined;
  const escalated = await agent.ask("wire", { amount: 300 });
  await gate.supervisor.review(escalated, "approve");
  const approved = await agent.ask("wire", { amount: 300 }, { approval: escalated.decisionId });
  expect(approved).toMatchObject({ outcome: "ALLOW", reason: "approved", evaluation: "incomplete" });
});

it("takes the result of an action that was approved while a signal was missing", async () => {
  gate.risk.answer = () => undefined;
  const escalated = await agent.ask("wire", { amount: 2 });
  await gate.supervisor.review(escalated, "approve");
  await gate.execute(await agent.ask("wire", { amount: 2 }, { approval: escalated.decisionId }), "unknown");
  setRisk(0.1);
  expect(await gist(agent.ask("wire", { amount: 2 }))).toBe("ESCALATE outcomeUnknown");
});
