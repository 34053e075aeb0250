import { beforeAll, expect, test } from "vitest";
import { HOUR } from "../../src/crypto/time.js";
import { backOffice } from "../support/back-office.js";
import { review } from "../support/enforcement.js";

let office;

beforeAll(async () => {
  office = await backOffice(`
    actions: { pay: { idempotent: true, params: { amount: number } }, read: { reversible: true } }
    rules: [{ id: large, action: pay, when: params.amount > 100, then: ESCALATE }]
  `);
});

const send = ({ client }, task, payload) => client.connection.send(task, payload);
const scopeOf = ({ agent, delegation }, asker) =>
  send(asker, "scope", { agent, delegation, operations: ["pay", "read", "PAY"] });

test("scope gives the terms of what is covered, narrowed by a delegation", async () => {
  const agent = await office.agent();
  const read = { operation: "read", reversible: true, idempotent: false, params: {} };
  expect(await scopeOf(agent, { client: office.relyingParty })).toEqual({
    active: true,
    covered: [{ operation: "pay", reversible: false, idempotent: true, params: { amount: { type: "number" } } }, read],
  });
  const delegate = await office.delegateOf(agent, ["read"]);
  expect(await scopeOf(delegate, delegate)).toEqual({ active: true, covered: [read] });

  await office.supervisor.suspend({ policy: "treasury", agent: agent.agent }, "A test.");
  expect(await scopeOf(delegate, delegate)).toEqual({ active: false, covered: [read] });
  await agent.client.withdraw(delegate.delegation);
  expect(await scopeOf(delegate, delegate)).toEqual({ active: false, covered: [] });
});

test("neither scope nor poll answers another agent", async () => {
  const [agent, other] = [await office.agent(), await office.agent()];
  const { decisionId } = await agent.ask("pay", { amount: 200 });
  await expect(scopeOf(agent, other)).rejects.toMatchObject({ code: "permissionDenied" });
  await expect(send(other, "poll", { decisionId })).rejects.toMatchObject({ code: "permissionDenied" });
});

test("an escalation waits until it is decided, lapses, or loses its grounds", async () => {
  const agent = await office.agent();
  const delegate = await office.delegateOf(agent);
  const asked = [
    await agent.ask("pay", { amount: 200 }),
    await delegate.ask("pay", { amount: 200 }),
    await agent.ask("pay", { amount: 300 }),
  ];
  const waiting = () =>
    Promise.all(
      asked.map(
        async ({ decisionId }) => (await send({ client: office.relyingParty }, "poll", { decisionId })).waiting,
      ),
    );
  expect(await waiting()).toEqual([true, true, true]);
  await review(office, asked[0].decisionId);
  await agent.client.withdraw(delegate.delegation);
  expect(await waiting()).toEqual([false, false, true]);
  office.advance(5 * HOUR);
  expect(await waiting()).toEqual([false, false, false]);
});
