import { beforeAll, expect, test } from "vitest";
import { DAY, HOUR } from "../../src/crypto/time.js";
import { gist } from "../support/actions.js";
import { standIn } from "../support/stand-in.js";
import { addSupervisor, admitExpert, gateUnder } from "./example-gate.js";

let gate, second;

beforeAll(async () => {
  const { url } = await standIn(() => ({ value: "clear", asOf: new Date(gate.clock()).toISOString() }));
  gate = await gateUnder("policies/payments-operations", { authorities: { "sanctions-service": { url } } });
  second = addSupervisor(gate);
  // At noon, so that the calendar day cannot end in the middle of a test.
  gate.advance(DAY - (Date.now() % DAY) + 12 * HOUR);
  await gate.serve();
});

async function newPayer() {
  const { client, agent } = await admitExpert(gate);
  return async (target, amount, approval, operation = "payment.release") => {
    const action = { agent, operation, target, params: { amount, payee: "verified", days: 3 } };
    const decision = await client.decide(action, { approval });
    return decision.grant ? gate.relyingParty.redeem(decision.grant, action) : decision;
  };
}

async function expectToNeedTwoApprovers(pay, amount) {
  const escalated = await pay("held", amount);
  expect(await gist(escalated)).toBe("ESCALATE rule");
  await gate.supervisor.review(escalated, "approve");
  expect(await gist(pay("held", amount, escalated.decisionId))).toBe("ESCALATE approvalPending");
  await second().review(escalated, "approve");
  expect(await gist(pay("held", amount, escalated.decisionId))).toBe("ALLOW approved");
}

test("a payment above $10,000 needs two approvers, and uses none of the agent's own $50,000", async () => {
  const pay = await newPayer();
  await expectToNeedTwoApprovers(pay, 60_000);
  expect(await gist(pay("small", 10_000))).toBe("ALLOW allowed");
});

test("past $50,000 in a day, even when sent at once, any payment needs two approvers", async () => {
  const pay = await newPayer();
  const burst = await Promise.all(Array.from({ length: 12 }, (_, invoice) => pay(String(invoice), 10_000)));
  expect(burst.filter(({ outcome }) => outcome === "ALLOW")).toHaveLength(5);
  expect(await gist(pay("first", 1, undefined, "payment.schedule-first"))).toBe("ESCALATE rule");
  await expectToNeedTwoApprovers(pay, 0.01);

  gate.advance(12 * HOUR);
  expect(await gist(pay("next day", 10_000))).toBe("ALLOW allowed");
});
