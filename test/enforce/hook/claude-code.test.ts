import { readdirSync, rmSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, beforeEach, expect, it } from "vitest";
import { signerFromSeed } from "../../../src/crypto/sodium.js";
import { ClaudeCodeHook } from "../../../src/enforce/hook/claude-code.js";
import { QUICK_START } from "../../../src/enforce/hook/quick-start.js";
import { backOffice } from "../../support/back-office.js";
import { expectReports, lastAttempt } from "../../support/enforcement.js";
import { refused } from "../../support/gate.js";
import { rotate } from "../../support/rotation.js";
import { scratch } from "../../support/scratch.js";

let gate, options, errors;

beforeAll(async () => {
  gate = await backOffice(`
actions:
  Edit: {}
  Write: { idempotent: true }
  Glob: { reversible: true, params: { path: { type: string, format: path } } }
rules: [{ id: no, action: Delete, then: DENY, message: Keep it. }]`);
});

beforeEach(async () => {
  const agent = gate.connect((await gate.agent()).client.connection.signer);
  errors = [];
  const onError = ({ message }) => errors.push(message);
  options = { agent, relyingParty: gate.relyingPartySigner, stateFolder: scratch(), waitLimit: 0, onError };
});

/** A new hook for each event, as each has a process of its own. */
const send = (hook_event_name, more) =>
  new ClaudeCodeHook(options).handle({ hook_event_name, session_id: "s", tool_use_id: "1", ...more });
const before = async (tool_name, more) =>
  (await send("PreToolUse", { tool_name, tool_input: {}, cwd: options.stateFolder, ...more }))?.hookSpecificOutput;
const afterBatch = () => send("PostToolBatch", { tool_calls: [{ tool_use_id: "0" }, { tool_use_id: "1" }] });
const latest = () => lastAttempt(gate, options.agent.signer.did);
const expectExecution = (decisionId, execution) =>
  expectReports(gate, decisionId, { enforcement: "succeeded", execution });
const notes = () => readdirSync(options.stateFolder, { recursive: true }).filter((name) => /\.(?!json)/.test(name));

it.each([
  ["Edit", "PostToolUse", "succeeded"],
  ["Edit", "PostToolUseFailure", "unknown"],
  ["Write", "PostToolUseFailure", "failed"],
  ["Edit", undefined, "unknown"],
  ["Write", undefined, "failed"],
])("reports %s after %s as %s, and keeps nothing", async (tool, event, result) => {
  expect(await before(tool)).toBeUndefined();
  if (event) await send(event);
  await afterBatch();
  await expectExecution(await latest(), result);
  expect([notes(), errors]).toEqual([[], []]);
});

it("denies with the rule's message", async () => {
  expect(await before("Delete")).toEqual({
    hookEventName: "PreToolUse",
    permissionDecision: "deny",
    permissionDecisionReason: expect.stringContaining("Keep it."),
  });
  expect(notes()).toEqual([]);
});

it("gives the tool the path that was judged, with no decision", async () => {
  expect(await before("Glob", { cwd: "/nowhere", tool_input: { path: "~", pattern: "*" } })).toEqual({
    hookEventName: "PreToolUse",
    updatedInput: { path: "/nowhere/~", pattern: "*" },
  });
});

it("does not let one session's event end another's call", async () => {
  await before("Edit");
  await send("PostToolUse", { session_id: "other" });
  expect((await before("Edit", { tool_use_id: "2" })).permissionDecisionReason).toContain("still running");
});

it("rejects with the gate down, and sends a result that the gate missed before the next decision", async () => {
  await before("Edit");
  const first = await latest();
  await gate.stop();
  await send("PostToolUse");
  await afterBatch();
  await refused(before("Write", { tool_use_id: "2" }), "gateUnavailable");
  expect(errors.join()).toContain(`${first}: execution succeeded is not recorded`);

  await gate.serve();
  expect(await before("Edit", { tool_use_id: "3" })).toBeUndefined();
  await expectExecution(first, "succeeded");
});

it("drops a result that the gate will never take, and a call that never ended", async () => {
  await before("Write", { tool_use_id: "abandoned" });
  utimesSync(join(options.stateFolder, notes()[0]), 0, 0);
  await before("Edit");
  await gate.report({ decisionId: await latest() }, "failed");
  await send("PostToolUse");
  expect([notes(), errors]).toEqual([[], [expect.stringContaining("another result")]]);
});

/** Has `answer(forward)` stand between the hook and the gate for `authorize`. Reports stay unsent, as when its process ends. */
function intercept(answer) {
  const { agent } = options;
  const transport = (url, request) => {
    const forward = () => QUICK_START.transport(url, request);
    if (request.body.includes(":scope:")) return forward();
    return request.body.includes(":authorize:") ? answer(forward) : new Promise(() => {});
  };
  options.agent = { ...agent, transport };
  return () => Object.assign(options, { agent });
}

it("asks nothing about a call that it cannot note", async () => {
  const size = await gate.size();
  const handling = before("Edit");
  await Promise.resolve();
  rmSync(options.stateFolder, { recursive: true });
  await refused(handling, "gateUnavailable");
  expect([errors, await gate.size()]).toEqual([[expect.stringContaining("ENOENT")], size]);
});

it("blocks a call whose ALLOW it cannot note, and tells the gate that it did not run", async () => {
  options.agent.transport = async (url, request) => {
    if (request.body.includes(":authorize:")) rmSync(options.stateFolder, { recursive: true });
    return QUICK_START.transport(url, request);
  };
  await refused(before("Edit"), "ENOENT");
  await expectExecution(await latest(), "failed");
});

it("tells the gate that a call did not run, when its ALLOW was lost", async () => {
  const mend = intercept((forward) => forward().then(() => ({ status: 502, bytes: Buffer.from("") })));
  await refused(before("Edit"), "gateUnavailable");
  const lost = await latest();
  mend();
  expect(await before("Edit", { tool_use_id: "2" })).toBeUndefined();
  await expectReports(gate, lost, { execution: "failed" });
});

it("does so too when it was killed while it waited", async () => {
  let mend;
  await new Promise((allowed) => {
    mend = intercept((forward) => new Promise(() => forward().then(allowed)));
    void before("Edit");
  });
  mend();
  await afterBatch();
  await expectReports(gate, await latest(), { execution: "failed" });
  expect([notes(), errors]).toEqual([[], []]);
});

it("does not take a running call for failed, when a later event with its id fails before asking", async () => {
  await before("Edit");
  options.agent.transport = async () => ({ status: 502, bytes: Buffer.from("") });
  await refused(before("Write"), "gateUnavailable");
  delete options.agent.transport;
  await send("PostToolUse");
  await expectExecution(await latest(), "succeeded");
});

it("says nothing more about a request that the gate never had", async () => {
  const mend = intercept(async () => ({ status: 502, bytes: Buffer.from("") }));
  await refused(before("Edit"), "gateUnavailable");
  mend();
  errors.length = 0;
  await afterBatch();
  expect([notes(), errors]).toEqual([[], []]);
});

it("believes no reply that the gate did not sign", async () => {
  const forger = { ...signerFromSeed(), did: gate.did, keyId: gate.inner.signer.keyId };
  const { sign } = gate.inner.signer;
  gate.inner.signer.sign = forger.sign;
  await refused(before("Edit"), "gateUnavailable").finally(() => Object.assign(gate.inner.signer, { sign }));
  expect(errors[0]).toContain("cannot be trusted");
});

it("follows the gate to its new key, between a call and its report", async () => {
  expect(await before("Edit")).toBeUndefined();
  const decisionId = await latest();
  await rotate(gate);
  await send("PostToolUse");
  await expectExecution(decisionId, "succeeded");
  expect([await before("Write"), errors]).toEqual([undefined, []]);
});
