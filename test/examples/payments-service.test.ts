import { beforeAll, beforeEach, expect, test } from "vitest";
import { Bank } from "../../examples/payments-service/bank.mjs";
import { paymentsService } from "../../examples/payments-service/service.mjs";
import { signerFromSeed } from "../../src/crypto/sodium.js";
import { signedFetch } from "../../src/enforce/express/index.js";
import { answerOf, expectReports, postJson, review, serveApp } from "../support/enforcement.js";
import { addSupervisor, admitExpert, gateUnder } from "./example-gate.js";

let gate, second, calm, bank, service, admitted, send;

const pay = (invoice, amount, more, as = send) =>
  answerOf(as(`${service}/invoices/${invoice}/payments`, postJson({ amount }, more)));
const moved = () => 20_000 - bank.balance;

beforeAll(async () => {
  gate = await gateUnder("payments-service/policy");
  second = addSupervisor(gate);
  await gate.serve();
  calm = gate.risk.answer;
});

beforeEach(async () => {
  gate.risk.answer = calm;
  bank = new Bank(20_000);
  service = await serveApp((audience) => paymentsService(bank, { ...gate.connect(gate.relyingPartySigner), audience }));
  admitted = await admitExpert(gate);
  send = signedFetch(admitted.client.connection.signer);
});

test("a changed parameter: an approval pays only the amount and the invoice that were approved", async () => {
  const { decisionId: approval, outcome } = await pay("8274", 8400);
  expect(outcome).toBe("ESCALATE");
  await review(gate, approval);

  expect(await pay("8274", 9400, { approval })).toMatchObject({ status: 403, reason: "approvalMismatch" });
  expect(await pay("9999", 8400, { approval })).toMatchObject({ status: 403, reason: "approvalMismatch" });
  expect(moved()).toBe(0);

  await pay("8274", 8400, { approval });
  expect(bank.transfers).toMatchObject([{ invoice: "8274", amount: 8400 }]);
});

test("a replayed approval: it pays once, even when sent many times at once", async () => {
  const { decisionId: approval } = await pay("8274", 6000);
  await review(gate, approval);

  const answers = await Promise.all([1, 2, 3].map(() => pay("8274", 6000, { approval })));
  expect(answers.map(({ status }) => status).sort()).toEqual([201, 403, 403]);
  expect(await pay("8274", 6000, { approval })).toMatchObject({ status: 403, reason: "approvalSpent" });
  expect(moved()).toBe(6000);
});

test("a burst of payments: no more than the cap is paid", async () => {
  const answers = await Promise.all(Array.from({ length: 20 }, (_, invoice) => pay(invoice, 1000)));
  expect(answers.filter(({ status }) => status === 403)).toHaveLength(5);
  expect(moved()).toBe(15_000);
});

test("one approver of two: nothing is paid until a second approves", async () => {
  const { decisionId: approval } = await pay("8274", 9500);
  await review(gate, approval);
  expect(await pay("8274", 9500, { approval })).toMatchObject({ status: 428, reason: "approvalPending" });
  expect(moved()).toBe(0);

  await review({ db: gate.db, supervisor: second() }, approval);
  await pay("8274", 9500, { approval });
  expect(moved()).toBe(9500);
});

test("a revoked parent: its delegate can no longer pay", async () => {
  const helper = signerFromSeed();
  const { delegationId: delegation } = await admitted.client.delegate({
    delegate: helper.did,
    scope: ["payment.release"],
    expiresAt: new Date(gate.clock() + 600_000).toISOString(),
  });
  await pay("1", 100, { delegation }, signedFetch(helper));
  expect(moved()).toBe(100);

  await gate.supervisor.revoke(admitted, "Its key leaked.");
  const refusal = await pay("2", 100, { delegation }, signedFetch(helper));
  expect(refusal).toMatchObject({ status: 403, reason: "delegatorNotAdmitted" });
  expect(moved()).toBe(100);
});

test("a missing risk signal: nothing is paid, that is no denial, and reading goes on", async () => {
  gate.risk.answer = () => undefined;
  const expected = { status: 503, outcome: "DEGRADE", evaluation: "incomplete", permit: ["invoice.read"] };
  expect(await pay("8274", 100)).toMatchObject(expected);
  expect((await send(`${service}/invoices/8274`)).status).toBe(200);
  expect(moved()).toBe(0);

  gate.risk.answer = calm;
  await pay("8274", 100);
  expect(moved()).toBe(100);
});

test("an alternate route: it is no way round a denial, with a proof, a grant or neither", async () => {
  expect(await pay("8274", 12_000)).toMatchObject({ status: 403, outcome: "DENY" });
  const transfer = (cents) => `${service}/transfers/8274?cents=${cents}`;
  expect(await answerOf(send(transfer(1_200_000), { method: "POST" }))).toMatchObject({ status: 403, outcome: "DENY" });

  const { grant } = await admitted.client.decide({
    operation: "payment.release",
    target: "8274",
    params: { amount: 1 },
  });
  for (const headers of [{}, { authorization: `Bearer ${grant}` }, { authorization: `Agent ${grant}` }]) {
    expect((await fetch(transfer(100), { method: "POST", headers })).status).toBe(401);
  }
  expect(moved()).toBe(0);

  await send(transfer(100), { method: "POST" });
  expect(moved()).toBe(1);
});

test("an ambiguous timeout: it is never a success, and a retry does not pay twice", async () => {
  bank.transfer = async (transfer) => {
    await Bank.prototype.transfer.call(bank, transfer);
    throw new Error("The bank's answer timed out.");
  };
  const { status, attempt } = await pay("8274", 900);
  expect(status).toBe(504);

  expect(await pay("8274", 900)).toMatchObject({ outcome: "ESCALATE", reason: "outcomeUnknown" });
  const otherWay = await answerOf(send(`${service}/transfers/8274?cents=90000`, { method: "POST" }));
  expect(otherWay.reason).toBe("outcomeUnknown");
  expect(bank.transfers).toEqual([{ reference: attempt, invoice: "8274", amount: 900 }]);

  await gate.relyingParty.report(attempt, "observation", "succeeded");
  await expectReports(gate, attempt, { enforcement: "succeeded", execution: "unknown", observation: "succeeded" });
});

test("the executor's own refusal: an allowed payment that the bank declines is recorded as failed", async () => {
  bank.balance = 50;
  const { status, attempt } = await pay("8274", 900);
  expect(status).toBe(422);
  expect(bank).toMatchObject({ balance: 50, transfers: [] });
  await expectReports(gate, attempt, { enforcement: "succeeded", execution: "failed" });
});
