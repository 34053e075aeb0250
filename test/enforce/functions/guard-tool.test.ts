import { realpathSync, symlinkSync } from "node:fs";
import { beforeAll, beforeEach, expect, it, vi } from "vitest";
import { guardTool, Refused } from "../../../src/index.js";
import { backOffice } from "../../support/back-office.js";
import { expectReports, lastAttempt, review } from "../../support/enforcement.js";
import { refused } from "../../support/gate.js";
import { scratch } from "../../support/scratch.js";

let gate, agent, tool, guarded;

beforeAll(async () => {
  gate = await backOffice(`
actions:
  pay: { params: { amount: number } }
  save: { idempotent: true }
  read: { reversible: true, params: { path: { type: string, format: path } } }
rules:
  - { id: large, action: pay, when: params.amount > 100, then: ESCALATE }
  - { id: limit, action: pay, when: params.amount > 1000, then: DENY, message: Pay less. }
  - { id: secret, action: read, when: 'params.path.endsWith(".env")', then: DENY }`);
});

beforeEach(async () => {
  const { client } = await gate.agent();
  const options = { ...gate.connect(client.connection.signer), relyingParty: gate.relyingPartySigner, onError() {} };
  agent = client.did;
  tool = vi.fn(() => "done");
  guarded = (operation, more) => guardTool(operation, tool, { ...options, ...more });
});

const expectExecution = async (execution) =>
  expectReports(gate, await lastAttempt(gate, agent), { enforcement: "succeeded", execution });

it("passes every argument to an allowed tool, and its result back", async () => {
  const input = { amount: 5, note: "x".repeat(300_000) };
  expect(await guarded("pay")(input, "context", null)).toBe("done");
  expect(tool.mock.calls).toEqual([[input, "context", null]]);
  await expectExecution("succeeded");
  expect(await guarded("save")()).toBe("done");
});

it("rejects a denied call with the refusal", async () => {
  const error = await refused(guarded("pay")({ amount: 5000 }), "denied");
  expect(error).toBeInstanceOf(Refused);
  expect(error.refusal).toMatchObject({ outcome: "DENY", message: expect.stringContaining("Pay less.") });
  expect(tool).not.toHaveBeenCalled();
});

it("gives the tool what was judged, though the caller changes it meanwhile", async () => {
  const input = { amount: 5, to: { name: "a" } };
  const paying = guarded("pay")(input);
  input.amount = 5000;
  input.to.name = "b";
  await paying;
  expect(tool).toHaveBeenCalledWith({ amount: 5, to: { name: "a" } });
});

it.each([
  ["text", "pay 5", "not an object"],
  ["a date", { amount: 5, on: new Date() }, "on is not"],
  ["a map", { amount: 5, to: new Map([["a", 1]]) }, "to is not"],
  ["NaN", { amount: Number.NaN }, "amount is not"],
  ["a gap in a list", { amount: 5, to: [undefined] }, "0 is not"],
])("refuses %s, which JSON would not carry", async (_name, input, cause) => {
  expect((await refused(guarded("pay")(input), "invalidRequest")).message).toContain(cause);
  expect(tool).not.toHaveBeenCalled();
});

it.each([
  ["pay", {}, "unknown"],
  ["pay", { tookNoEffect: ({ message }) => message === "declined" }, "failed"],
  ["pay", { tookNoEffect: async () => false }, "unknown"],
  ["pay", { tookNoEffect: ({ response }) => response.status === 400, onError() {} }, "unknown"],
  ["save", {}, "failed"],
])("passes on an error of %s with %o, and reports %s", async (operation, options, result) => {
  tool.mockRejectedValue(new Error("declined"));
  await expect(guarded(operation, options)({ amount: 5 })).rejects.toThrow("declined");
  await expectExecution(result);
});

it.each(["signal", "abortSignal"])("does not run a call whose %s was aborted meanwhile", async (name) => {
  const controller = new AbortController();
  const paying = guarded("pay")({ amount: 5 }, { [name]: controller.signal });
  controller.abort(new Error("stopped"));
  await expect(paying).rejects.toThrow("stopped");
  expect(tool).not.toHaveBeenCalled();
  await expectExecution("failed");
});

it("waits for a supervisor when asked to", async () => {
  const { refusal } = await refused(guarded("pay")({ amount: 500 }), "approvalRequired");
  expect(refusal.message).toMatch(/repeat the request unchanged\.$/);
  const size = await gate.size();
  const paying = guarded("pay", { wait: 30_000 })({ amount: 500 });
  await expect.poll(() => gate.size()).toBeGreaterThan(size + 1);
  await review(gate, refusal.decisionId);
  expect(await paying).toBe("done");
});

it("runs only reversible tools with no relying party", async () => {
  await refused(guarded("pay", { relyingParty: undefined })({ amount: 5 }), "gateUnavailable");
  await guarded("read", { relyingParty: undefined })({ path: "/notes" });
  expect(tool.mock.calls).toEqual([[{ path: "/notes" }]]);
});

it("judges a path under a root by where it leads", async () => {
  const root = realpathSync(scratch());
  symlinkSync(".env", `${root}/link`);
  await refused(guarded("read", { root })({ path: "link" }), "denied");
  await guarded("read", { root })({ path: "notes" });
  expect(tool.mock.calls).toEqual([[{ path: `${root}/notes` }]]);
});

it("will not wrap a generator", async () => {
  tool.mockImplementation(() => (async function* () {})());
  await expect(guarded("pay")({ amount: 5 })).rejects.toThrow("must not return a generator");
  expect(() => guardTool("pay", async function* () {}, gate.connect())).toThrow("not a generator");
});

it("runs nothing with the gate down, and says why", async ({ onTestFinished }) => {
  await gate.stop();
  onTestFinished(() => gate.serve());
  const onError = vi.fn();
  await refused(guarded("read", { onError })({ path: "/notes" }), "gateUnavailable");
  expect(tool).not.toHaveBeenCalled();
  expect(onError.mock.calls[0][0].code).toBe("gateUnreachable");
});
