import { pino } from "pino";
import { afterAll, beforeAll, beforeEach, expect, it, onTestFinished, vi } from "vitest";
import { startGate } from "../../src/server/start.js";
import { backOffice, expectSoundLedger } from "../support/back-office.js";
import { inOneBatch } from "../support/one-batch.js";

// A batch remembers what it has read, so each request must still see what those before it wrote.

const POLICY = `
actions: { pay: { params: { amount: number } }, read: { reversible: true } }
tiers: [{ tier: 0, scope: [] }, { tier: 1, scope: [ping, pay, read] }]
history: { paid: { of: pay, sum: params.amount } }
rules:
  - { id: large, action: pay, when: params.amount > 400, then: ESCALATE }
  - { id: cap, action: pay, when: history.paid + params.amount > 1000, then: DENY }`;

let gate, agent;

beforeAll(async () => {
  gate = await backOffice(POLICY);
});
beforeEach(async () => {
  agent = await gate.agent();
});
afterAll(() => expectSoundLedger(gate));

const payment = (amount, target, by = agent) => ({ agent: by.agent, operation: "pay", params: { amount }, target });
const authorize = (action, options) => gate.relyingParty.authorize(action, { reportWithin: 30, ...options });
const countAllowed = (decisions) => decisions.filter(({ outcome }) => outcome === "ALLOW").length;
const allowedOf = async (length, send) =>
  countAllowed(
    await inOneBatch(
      gate,
      Array.from({ length }, (_, i) => () => send(i)),
    ),
  );

it("holds a cap", async () => {
  const send = (i) => (i % 2 ? authorize(payment(70, `${i}`)) : agent.client.decide(payment(70, `${i}`)));
  expect(await allowedOf(20, send)).toBe(14);
});

it("holds back an agent's repeat of what its delegate began", async () => {
  const helper = await gate.delegateOf(agent, ["pay"]);
  const byHelper = () => authorize(payment(1, undefined, helper), { delegation: helper.delegation });
  expect(await allowedOf(4, (i) => (i % 2 ? authorize(payment(1)) : byHelper()))).toBe(1);
});

it("puts no hold on a reversible action", async () => {
  const read = { agent: agent.agent, operation: "read" };
  const { grant } = await agent.client.decide(read);
  expect(
    await allowedOf(2, (i) => (i ? authorize(read) : gate.redeem({ grant, action: read }, { reportWithin: 30 }))),
  ).toBe(2);
  expect(await gate.inner.ledger.sql.list("unsettled", { agent: agent.agent })).toEqual([]);
});

it("sees each report before the repeats that follow it", async () => {
  const [one, two] = [1, 2].map((amount) => () => authorize(payment(amount)));
  const [first, second] = [await one(), await two()];
  const report =
    (...args) =>
    () =>
      gate.report(...args);
  const replies = await inOneBatch(gate, [
    ...[one, report(first, "succeeded"), one, one],
    ...[two, report(second, "unknown"), two, report(second, "failed", "observation"), two, two],
  ]);
  expect(replies.flatMap(({ outcome }) => outcome ?? []).join(" ")).toBe("DENY ALLOW DENY DENY ESCALATE ALLOW DENY");
});

it("redeems a grant once", async () => {
  const decision = await agent.ask("pay", { amount: 5 });
  expect(await allowedOf(3, () => gate.redeem(decision))).toBe(1);
});

it("opens one escalation, and spends its approval once", async () => {
  const ask = () => gate.relyingParty.authorize(payment(401), { approval: "any" });
  const [escalated] = await inOneBatch(gate, [ask, ask, ask]);
  expect(await gate.inner.ledger.sql.list("escalations", { agent: agent.agent })).toHaveLength(1);
  await gate.supervisor.review(escalated, "approve");
  expect(await allowedOf(3, ask)).toBe(1);
});

it("repeats the reply to a document that another server wrote while this one waited", async () => {
  const other = await startGate({ home: gate.home, port: 0, clock: gate.clock, log: pino({ level: "silent" }) });
  onTestFinished(() => other.close());
  const body = JSON.stringify(await gate.document(gate.relyingPartySigner, "decide", { action: payment(70) }));
  const post = async (url) =>
    (
      await fetch(`${url}/trust-tasks`, { method: "POST", headers: { "content-type": "application/json" }, body })
    ).json();
  const size = await gate.size();

  let theirs;
  const { store } = gate.inner;
  const { transact } = store;
  const spy = vi.spyOn(store, "transact").mockImplementationOnce(async (run) => {
    theirs = await post(other.url);
    return transact(run);
  });
  onTestFinished(() => spy.mockRestore());
  const ours = await post(gate.url);
  expect([ours.payload.outcome, ours, await gate.size()]).toEqual(["ALLOW", theirs, size + 1]);
});
