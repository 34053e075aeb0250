import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { JSONRPCMessageSchema } from "@modelcontextprotocol/sdk/types.js";
import fc from "fast-check";
import { beforeAll, beforeEach, expect, test, vi } from "vitest";
import { HOUR } from "../../../src/crypto/time.js";
import { linesOf, MAX_LINE_BYTES } from "../../../src/enforce/mcp/lines.js";
import { resultOf } from "../../../src/enforce/mcp/outcomes.js";
import { ToolGate } from "../../../src/enforce/tools/tool-gate.js";
import { NS } from "../../../src/protocol/catalogue.js";
import { backOffice } from "../../support/back-office.js";
import { BIN, cli } from "../../support/cli.js";
import { expectReports, lastAttempt, review, serveApp } from "../../support/enforcement.js";
import { TestGate } from "../../support/gate.js";
import { mcpClient, newKey } from "../../support/mcp.js";
import { scratch } from "../../support/scratch.js";

const SERVER = fileURLToPath(new URL("treasury-server.mjs", import.meta.url));
let gate, calm, key, notes, env;

const reached = () => readFileSync(notes, "utf8").split("\n").filter(Boolean).map(JSON.parse);
const proxied = (flags = [], more = {}) =>
  mcpClient(["proxy", ...flags, "--", process.execPath, SERVER, notes], { ...env, ...more });
const release = (client, args, options) =>
  client.callTool({ name: "payment.release", arguments: args }, undefined, options);
const toolGate = () =>
  new ToolGate({ asker: gate.connect(key.signer), relyingParty: gate.relyingPartySigner, onError() {} });
const caller = () => ({ agent: key.signer.did });
const refusalIn = (result) => result._meta?.[NS];
const expectExecution = async (execution) =>
  expectReports(gate, await vi.waitFor(() => lastAttempt(gate, key.signer.did), 10_000), {
    enforcement: "succeeded",
    execution,
  });

beforeAll(async () => {
  gate = await TestGate.start();
  calm = gate.risk.answer;
});

beforeEach(async () => {
  gate.risk.answer = calm;
  key = await newKey();
  await gate.admit({ agent: gate.newAgent(key.signer) });
  notes = join(scratch(), "calls.jsonl");
  writeFileSync(notes, "");
  env = {
    ADMISSION_GATE_URL: gate.url,
    ADMISSION_GATE_KEY: key.file,
    ADMISSION_GATE_RELYING_PARTY_KEY: gate.relyingPartyKey,
  };
});

test("tools listed in pages of 8 and 6 arrive as 14, once each", async () => {
  const office = await backOffice();
  await office.agent(office.newAgent(key.signer));
  const client = await proxied([], { ADMISSION_GATE_URL: office.url });
  const first = await client.listTools();
  const second = await client.listTools({ cursor: first.nextCursor });
  expect([first.tools.length, second.tools.length, second.nextCursor]).toEqual([8, 6, undefined]);
  expect(new Set([...first.tools, ...second.tools].map(({ name }) => name)).size).toBe(14);
});

test("after a denied call, the same connection carries an allowed one, with its progress and the server's requests", async () => {
  const client = await proxied();
  const denied = await release(client, { amount: 20_000 });
  expect(denied).toMatchObject({ isError: true, content: [{ text: expect.stringMatching(/not run.*denied/) }] });
  await expectReports(gate, refusalIn(denied).decisionId, { enforcement: "succeeded" });

  const onprogress = vi.fn();
  const args = { amount: 10, act: "talk", memo: "a\u2028b\r\n😀" };
  expect(JSON.parse((await release(client, args, { onprogress })).content[0].text)).toEqual(args);
  expect(onprogress).toHaveBeenCalledOnce();
  expect(reached().map((call) => call.arguments)).toEqual([args]);
  await expectExecution("succeeded");
});

test("an escalated call runs once when it is repeated after approval, and a supervisor's no stands", async () => {
  const client = await proxied(["--prefix", "payment."]);
  const call = async (amount) => refusalIn(await client.callTool({ name: "release", arguments: { amount } }));
  const { decisionId } = await call(6000);
  expect((await call(6000)).reason).toBe("approvalPending");
  await review(gate, decisionId);
  expect((await call(6001)).outcome).toBe("ESCALATE");
  expect(await call(6000)).toBeUndefined();

  const again = await call(6000);
  await review(gate, again.decisionId, "deny");
  expect([(await call(6000)).reason, (await call(6000)).reason]).toEqual(["approvalDenied", "approvalDenied"]);
  expect(reached()).toEqual([{ name: "release", arguments: { amount: 6000 } }]);
});

test("an escalation that has lapsed is replaced by a new one", async () => {
  const tools = toolGate();
  const call = () =>
    tools.authorize(caller(), { name: "payment.release", arguments: { amount: 6000 } }).catch((e) => e.refusal);
  await call();
  await tools.close();
  gate.advance(5 * HOUR);
  const second = await call();
  await tools.close();
  gate.advance(-5 * HOUR);
  expect(second).toMatchObject({ outcome: "ESCALATE", reason: "rule" });
});

test("a call promises its report, and the same call from another proxy waits for it", async () => {
  const [one, other] = [toolGate(), toolGate()];
  const call = { name: "payment.release", arguments: { amount: 10 } };
  const running = await one.authorize(caller(), call);
  const waiting = other.authorize(caller(), call);

  const refused = gate.db
    .selectFrom("decisions")
    .selectAll()
    .where("agent", "=", key.signer.did)
    .where("outcome", "=", "DENY");
  await expect.poll(() => refused.executeTakeFirst(), { timeout: 10_000 }).toBeDefined();
  await running.finish("succeeded");
  await (await waiting).finish("succeeded");
  await Promise.all([one.close(), other.close()]);
});

test("with the agent's key alone, reversible tools are decided and run, and costly ones never run", async () => {
  const client = await proxied(["--reversible", "invoice.*,search"], { ADMISSION_GATE_RELYING_PARTY_KEY: "" });
  expect((await client.callTool({ name: "invoice.read" })).isError).toBe(false);
  expect(refusalIn(await client.callTool({ name: "search" })).reason).toBe("outOfScope");
  expect((await release(client, { amount: 10 })).content[0].text).toMatch(/--relying-party-key/);
  expect(reached()).toEqual([{ name: "invoice.read" }]);
});

test("could not evaluate, and no gate at all, are told apart from a denial", async () => {
  gate.risk.answer = () => undefined;
  const degraded = await (await proxied()).callTool({ name: "wire.send" });
  expect(degraded.content[0].text).toMatch(/not a denial.*invoice\.read/);
  const alone = await proxied([], { ADMISSION_GATE_URL: await serveApp(() => (request) => request.destroy()) });
  expect(refusalIn(await release(alone, { amount: 10 }))).toMatchObject({ code: "gateUnavailable", retryable: true });
  expect(reached()).toEqual([]);
});

test("the server gets the environment, but none of our settings", async () => {
  const { content } = await release(await proxied([], { ITS_OWN: "kept" }), { amount: 1, act: "env" });
  expect(JSON.parse(content[0].text).ITS_OWN).toBe("kept");
  expect(content[0].text).not.toMatch(/ADMISSION_GATE|key\.json|relying-party\.json/);
});

test("a decision on an escalation stands when the proxy is restarted", async () => {
  const call = async (amount) => refusalIn(await release(await proxied(), { amount }));
  await review(gate, (await call(6000)).decisionId);
  await review(gate, (await call(6001)).decisionId, "deny");
  expect([await call(6000), (await call(6001)).reason]).toEqual([undefined, "approvalDenied"]);
});

test.each([
  ["reversible", "failed"],
  ["idempotent", "failed"],
  ["costly", "unknown"],
])("an error from a tool that is %s is reported as %s", async (name, execution) => {
  const office = await backOffice("actions: { reversible: { reversible: true }, idempotent: { idempotent: true } }");
  await office.agent(office.newAgent(key.signer));
  const client = await proxied([], {
    ADMISSION_GATE_URL: office.url,
    ADMISSION_GATE_RELYING_PARTY_KEY: office.relyingPartyKey,
  });
  const call = () => client.callTool({ name, arguments: { act: "decline" } });
  await call();
  await expectReports(office, await lastAttempt(office, key.signer.did), { enforcement: "succeeded", execution });
  await call();
  expect(reached()).toHaveLength(execution === "failed" ? 2 : 1);
});

test("a tool's crash, its cancellation and the server's exit are unknown", async () => {
  const client = await proxied();
  await expect(release(client, { amount: 1, act: "throw" })).rejects.toThrow("The tool broke.");
  expect(refusalIn(await release(client, { amount: 1, act: "throw" })).reason).toBe("outcomeUnknown");

  const cancel = new AbortController();
  const hanging = release(client, { amount: 1, act: "hang" }, { signal: cancel.signal });
  await expect.poll(reached, { timeout: 10_000 }).toHaveLength(2);
  cancel.abort();
  await expect(hanging).rejects.toThrow();
  await expectExecution("unknown");
  await expect.poll(reached).toContain("cancelled");

  await expect(release(client, { amount: 1, act: "exit" })).rejects.toThrow(/closed/);
  await expectExecution("unknown");
});

/** Pipes lines through the proxy to a server that is a script, and gives what comes out. */
async function piped(lines, script) {
  const proxy = spawn(process.execPath, [BIN, "proxy", process.execPath, "-e", script], { env });
  proxy.stdin.end(lines.join("\n"));
  const [output, [status]] = await Promise.all([proxy.stdout.toArray(), once(proxy, "exit")]);
  return { status, lines: Buffer.concat(output).toString().split("\n").filter(Boolean) };
}

const ECHO = "process.stdin.pipe(process.stdout)";
const call = (id, params) => `{"jsonrpc":"2.0",${id ? `"id":${id},` : ""}"method":"tools/call","params":${params}}`;
const PAY = '{"name":"payment.release","arguments":{"amount":10}}';

test("a call that a server might read differently never reaches it", async () => {
  const { lines } = await piped(
    [
      `[${call(1, PAY)}]`,
      call(undefined, PAY),
      call(3, '{"name":"payment.release","arguments":{"amount":99999,"amount":10}}'),
      call(4, '{"name":"payment.release","arguments":{"amount":10,"Amount":99999}}'),
      call(5, '{"name":"invoice.read","Name":"payment.release"}'),
      call(6, '{"name":"invoice.read","argumentſ":{"all":true}}'),
      `{"jsonrpc":"2.0","id":7,"method":"ping","Method":"tools/call","params":${PAY}}`,
      `{"jsonrpc":"2.0","id":8,"method":["tools/call"],"params":${PAY}}`,
      call(9, '{"arguments":{}}'),
      "",
      "not JSON",
    ],
    ECHO,
  );
  expect(
    lines.map((line) => JSONRPCMessageSchema.parse(JSON.parse(line))).map(({ id, error }) => [id, error?.code]),
  ).toEqual([
    [undefined, -32600],
    [undefined, -32600],
    [3, -32700],
    ...[4, 5, 6, 7, 8].map((id) => [id, -32600]),
    [9, -32602],
    [undefined, -32700],
  ]);
});

test("messages are written anew, an open id is not reused, and a call is decided before the input closes", async () => {
  const hidden = `{"jsonrpc":"2.0","method":"server/discover","params":\r${call(1, PAY)}\r}\r`;
  const { lines, status } = await piped([hidden, call(2, PAY), '{"jsonrpc":"2.0","id":2,"method":"ping"}'], ECHO);
  const reused = expect.stringContaining("an id of its own");
  expect(lines).toHaveLength(3);
  expect(lines).toEqual(expect.arrayContaining([hidden.replaceAll("\r", ""), call(2, PAY), reused]));
  expect(status).toBe(0);
});

test("a call that is cancelled while the gate decides is not sent on", async () => {
  const cancel = '{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1}}';
  expect((await piped([call(1, PAY), cancel], ECHO)).lines).toEqual([cancel]);
  await expectExecution("failed");
});

test("every number reaches the tool as it was sent", async () => {
  const sent = call(1, '{"name":"payment.release","arguments":{"amount":10.0,"n":812345678901234688}}');
  expect((await piped([sent], ECHO)).lines).toEqual([sent]);
});

test("a cancelled request keeps its id, so that its late answer cannot pass for a call's outcome", async () => {
  const cancel = '{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1}}';
  const { lines } = await piped(['{"jsonrpc":"2.0","id":1,"method":"ping"}', cancel, call(1, PAY)], ECHO);
  expect(lines).toContainEqual(expect.stringContaining("an id of its own"));
  expect(lines).not.toContain(call(1, PAY));
});

test("a server that a shell script started ends with the proxy", async () => {
  const server = `setInterval(() => {}, 1000); process.on('SIGTERM', () => { console.log('ended'); process.exit(); }); console.log('up')`;
  const proxy = spawn(process.execPath, [BIN, "proxy", "sh", "-c", '"$0" -e "$1"; true', process.execPath, server], {
    env,
  });
  await once(proxy.stdout, "readable");
  proxy.stdin.end();
  expect(Buffer.concat(await proxy.stdout.toArray()).toString()).toBe("up\nended\n");
});

test("the server's exit status is passed on, and one that will not stop is killed", async () => {
  expect((await piped([], "process.exit(7)")).status).toBe(7);
  const stubborn = "process.on('SIGTERM', () => {}); setInterval(() => {}, 1000); console.log(process.pid)";
  const [pid] = (await piped([], stubborn)).lines;
  expect(() => process.kill(Number(pid), 0)).toThrow(/ESRCH/);
});

test("when the client goes away in the middle of a call, the outcome is still reported", async () => {
  const proxy = spawn(process.execPath, [BIN, "proxy", process.execPath, "-e", ECHO], { env });
  proxy.stdout.destroy();
  proxy.stdin.write(`${call(1, PAY)}\n`);
  await once(proxy, "exit");
  await expectExecution("unknown");
});

test("a command that is not there is a wrong call", async () => {
  const result = await cli(["proxy", "--", join(scratch(), "absent")], { env });
  expect(result).toMatchObject({ status: 2, stdout: "", stderr: expect.stringMatching(/absent could not be started/) });
});

test("an answer that only promises or asks for more is no success", () => {
  const results = [{ task: {} }, { resultType: "task" }, { resultType: "input_required" }, { resultType: "complete" }];
  expect(results.map((result) => resultOf({ result }))).toEqual(["unknown", "unknown", "unknown", "succeeded"]);
  expect([false, true].map((isSafe) => resultOf({ error: { code: -32602 } }, isSafe))).toEqual(["unknown", "failed"]);
});

test("lines come out whole however the bytes arrive, up to a limit", async () => {
  const read = async (chunks) => {
    const lines = [];
    for await (const line of linesOf(chunks)) lines.push(line.toString());
    return lines;
  };
  const line = fc.string({ unit: "binary" }).filter((text) => !text.includes("\n"));
  const property = fc.asyncProperty(fc.array(line), fc.integer({ min: 1, max: 20 }), async (lines, size) => {
    const bytes = Buffer.from(lines.map((text) => `${text}\n`).join(""));
    const chunks = Array.from({ length: bytes.length }, (_, i) => bytes.subarray(i * size, (i + 1) * size));
    expect(await read(chunks)).toEqual(lines);
  });
  await fc.assert(property, { seed: 5 });
  await expect(read([Buffer.alloc(MAX_LINE_BYTES + 1)])).rejects.toMatchObject({ code: "messageTooLarge" });
});
