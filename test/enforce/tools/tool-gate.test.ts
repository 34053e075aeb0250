import { beforeAll, beforeEach, expect, test, vi } from "vitest";
import { Connection } from "../../../src/client/connection.js";
import { MINUTE } from "../../../src/crypto/time.js";
import { Outcomes } from "../../../src/enforce/mcp/outcomes.js";
import { PausedCalls } from "../../../src/enforce/tools/paused-calls.js";
import { ToolGate } from "../../../src/enforce/tools/tool-gate.js";
import { backOffice } from "../../support/back-office.js";
import { expectReports, review } from "../../support/enforcement.js";

let office, agent, caller;

beforeAll(async () => {
  office = await backOffice(`
    actions: { pay: { params: { amount: number } }, mail.draft: { params: { body: string } } }
    history: { mailed: { of: "mail.*", sum: size(params.body) } }
    rules:
      - { id: large, action: pay, when: params.amount > 100, then: ESCALATE }
      - { id: long, action: "mail.*", when: history.mailed > 1500, then: DENY }
  `);
});

beforeEach(async () => {
  agent = await office.agent();
  caller = { agent: agent.agent };
});

const toolGate = (more) =>
  new ToolGate({
    asker: office.connect(agent.client.connection.signer),
    relyingParty: office.relyingPartySigner,
    onError() {},
    ...more,
  });
const pay = (tools, amount, resumes, progress) =>
  tools
    .authorize(caller, { name: "pay", arguments: { amount }, resumes }, progress)
    .catch((error) => error.refusal ?? Promise.reject(error));

async function paused(tools) {
  await review(office, (await pay(tools, 200)).decisionId);
  const permit = await pay(tools, 200);
  permit.pause("state");
  return permit;
}

test("a total reads a long value whole, though its action does not declare it", async () => {
  const tools = toolGate();
  const mail = (body) => tools.authorize(caller, { name: "mail.send", arguments: { body } });
  await mail("x".repeat(2000));
  await expect(mail("x")).rejects.toMatchObject({ refusal: { outcome: "DENY", reason: "rule" } });
});

test("a refusal names the parameter at fault, or the id that a supervisor sees", async () => {
  const tools = toolGate();
  expect((await pay(tools, "50")).message).toMatch(/Correct the call: params\.amount must be a number/);
  const [first, again] = [await pay(tools, 200), await pay(tools, 200)];
  expect(again.decisionId).not.toBe(first.decisionId);
  expect(again).toMatchObject({ escalationId: first.decisionId, message: expect.stringContaining(first.decisionId) });
});

test("a paused call's permit goes once, to the same call with the tool's own state", async () => {
  const tools = toolGate();
  const { decisionId } = await paused(tools);
  expect((await pay(tools, 201, { state: "state" })).outcome).toBe("ESCALATE");
  expect(await pay(tools, 200, { state: "state" })).toMatchObject({ decisionId, arguments: { amount: 200 } });
  await office.report({ decisionId }, "succeeded");
  expect((await pay(tools, 200, { state: "state" })).outcome).toBe("ESCALATE");
});

test.each([[undefined], [{ state: "other" }]])("a call that resumes from %j ends the paused one", async (resumes) => {
  const tools = toolGate();
  const { decisionId } = await paused(tools);
  expect((await pay(tools, 200, resumes)).outcome).toBe("ESCALATE");
  await expectReports(office, decisionId, { enforcement: "succeeded", execution: "unknown" });
});

test("asking for input again does not make a permit last longer", async () => {
  const [calls, permit] = [new PausedCalls(), { finish: vi.fn() }];
  calls.pause("call", { permit, isSafeToRepeat: true, until: performance.now() }, "state");
  await expect.poll(() => permit.finish.mock.calls).toEqual([["failed"]]);
  expect(await calls.resume("call", { state: "state" })).toBeUndefined();
});

test("a key that the gate does not list is not taken for an outage", async () => {
  const refusal = await pay(toolGate({ asker: office.connect(office.newAgent().connection.signer) }), 1);
  expect(refusal).toMatchObject({ retryable: false, message: expect.stringMatching(/relying party/) });
});

test("a paused call does not go on once the agent is suspended", async () => {
  const tools = toolGate();
  await paused(tools);
  await office.supervisor.suspend({ policy: "treasury", agent: agent.agent }, "A test.");
  expect((await pay(tools, 200, { state: "state" })).reason).toBe("suspended");
});

test("a call that was prepared while it was out of scope does not run, and spends no approval", async () => {
  await review(office, (await pay(toolGate(), 200)).decisionId);
  const spy = vi.spyOn(Connection.prototype, "send").mockResolvedValueOnce({ active: false, covered: [] });
  const refusal = await pay(toolGate(), 200);
  spy.mockRestore();
  expect(refusal).toMatchObject({ retryable: true, message: expect.stringMatching(/scope changed/) });
  expect(await pay(toolGate(), 200)).toMatchObject({ arguments: { amount: 200 } });
});

test("a wait ends at its limit or when the caller goes, and adds no decision", async () => {
  expect((await pay(toolGate({ wait: 50 }), 200)).outcome).toBe("ESCALATE");
  const { decisionId } = await pay(toolGate(), 300);
  let asked = 0;
  const keepWaiting = () => asked++ === 0 && void review(office, decisionId);
  expect((await pay(toolGate({ wait: MINUTE }), 300, undefined, { keepWaiting })).outcome).toBe("ESCALATE");
  expect(await office.db.selectFrom("decisions").selectAll().where("agent", "=", agent.agent).execute()).toHaveLength(
    3,
  );
});

test("a call whose report is lost with its proxy is held for a supervisor", async () => {
  await pay(toolGate(), 1);
  office.advance(6 * MINUTE);
  const again = await pay(toolGate(), 1);
  office.advance(-6 * MINUTE);
  expect(again).toMatchObject({ outcome: "ESCALATE", reason: "outcomeUnknown" });
});

test.each([
  ["succeeded", (outcomes) => outcomes.taskChanged({ taskId: "t", status: "completed" })],
  ["succeeded", (outcomes) => outcomes.taskEnded("t", { result: { content: [] } })],
  ["unknown", (outcomes) => outcomes.taskChanged({ taskId: "t", status: "failed" })],
  ["unknown", (outcomes) => outcomes.close()],
])("a task of the 2025 revision is followed until it has %s", async (execution, end) => {
  const [outcomes, permit] = [new Outcomes(), await pay(toolGate(), 1)];
  outcomes.answered(permit, { result: { task: { taskId: "t", status: "working" } } });
  outcomes.taskChanged({ taskId: "other", status: "failed" });
  end(outcomes);
  await expectReports(office, permit.decisionId, { enforcement: "succeeded", execution });
});
