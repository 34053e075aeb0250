import { readdirSync, writeFileSync } from "node:fs";
import { request as httpRequest } from "node:http";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import express from "express";
import { beforeAll, beforeEach, describe, expect, it, onTestFinished } from "vitest";
import { signerFromSeed } from "../../src/crypto/sodium.js";
import { guard, signedFetch } from "../../src/enforce/express/index.js";
import { ClaudeCodeHook } from "../../src/enforce/hook/claude-code.js";
import { listen } from "../../src/enforce/mcp/listener/listener.js";
import { stdioUpstream } from "../../src/enforce/mcp/upstream/stdio.js";
import { ToolGate } from "../../src/enforce/tools/tool-gate.js";
import { guardTool } from "../../src/index.js";
import { backOffice, expectSoundLedger } from "../support/back-office.js";
import { expectReports, lastAttempt, postJson, review, serveApp } from "../support/enforcement.js";
import { refused } from "../support/gate.js";
import { scratch } from "../support/scratch.js";
import { admitted, stdioClient, stdioServer, tokenFor } from "./mcp/support.js";

const policyWith = (read) => `
actions: { pay: { params: { amount: number } }, read: ${read} }
rules:
  - { id: large, action: pay, when: params.amount > 100, then: ESCALATE }
  - { id: huge, action: pay, when: params.amount > 1000, then: DENY }`;
const POLICY = policyWith("{ reversible: true }");

let gate, agent, url, seen, errors, alter, breaks;

beforeAll(async () => {
  gate = await backOffice(POLICY);
  // Every request to the gate passes through here.
  url = await serveApp(() =>
    express().use(express.json(), async ({ body, path }, response) => {
      seen.push(body?.type.split(":").at(-2) ?? path);
      const { status, reply } = await gate.post(alter(body));
      if (breaks) response.sendStatus(502);
      else response.status(status).json(reply);
    }),
  );
});

beforeEach(async () => {
  [agent, seen, errors, alter, breaks] = [await admitted(gate), [], [], (document) => document, false];
});

const onError = ({ message }) => errors.push(message);
const through = (signer) => ({ ...gate.connect(signer), url });
const run = (input) => seen.push("RUN") && input;
const tool = (operation, more) =>
  guardTool(operation, run, { ...through(agent.signer), relyingParty: gate.relyingPartySigner, onError, ...more });

/** What reached the gate since this was last called, once the newest attempt has both its reports. */
async function exchanges() {
  await expectReports(gate, await lastAttempt(gate, agent.agent), { enforcement: "succeeded", execution: "succeeded" });
  return seen.splice(0);
}

const TWO = ["authorize", "RUN", "report"];

describe("the Express guard", () => {
  async function pay(amount) {
    const service = await serveApp((audience) => {
      const guarded = guard({ ...through(gate.relyingPartySigner), audience, policy: "treasury", onError });
      const describe = ({ body }) => ({ operation: "pay", params: body });
      return express().use(guarded(describe), (_request, response) => response.json(run({})));
    });
    return (await signedFetch(agent.signer)(service, postJson({ amount }))).status;
  }

  it("makes two exchanges, one before the handler", async () => {
    expect([await pay(1), await exchanges()]).toEqual([200, TWO]);
  });

  it("makes two for a refusal", async () => {
    expect(await pay(2000)).toBe(403);
    await expect.poll(() => seen).toEqual(["authorize", "report"]);
  });

  it("runs nothing on a gate that does not serve the request, and says why", async () => {
    alter = (document) => ({ ...document, type: document.type.replace("authorize", "unheard-of") });
    expect([await pay(1), seen, errors]).toEqual([503, ["authorize"], [expect.stringContaining("gate is older")]]);
  });
});

describe("guardTool", () => {
  it("asks for the scope before its first call only, and the ledger shows that the agent asked", async () => {
    const pay = tool("pay");
    await pay({ amount: 1 });
    expect(await exchanges()).toEqual(["scope", ...TWO]);
    await pay({ amount: 1 });
    expect(await exchanges()).toEqual(TWO);
    const { steps } = await gate.supervisor.action(await lastAttempt(gate, agent.agent));
    expect(steps[0].inputs).toContainEqual(expect.objectContaining({ name: "agent-key", source: agent.agent }));
    await expectSoundLedger(gate);
  });

  it("makes two exchanges with the agent's key alone", async () => {
    const read = tool("read", { relyingParty: undefined });
    await read({});
    await expect.poll(() => seen).toContain("report");
    seen = [];
    await read({});
    await expect.poll(() => seen).toEqual(["decide", "RUN", "report"]);
  });

  it("does not send every late report again with each call of an outage, but all once it ends", async () => {
    const pay = tool("pay");
    await pay({ amount: 1 });
    await exchanges();
    // The gate allows each call, and what stands in front of it then fails.
    breaks = true;
    alter = (document) => (document.type.includes("report") ? {} : document);
    for (let amount = 1; amount <= 20; amount++) await refused(pay({ amount }), "gateUnavailable");
    expect(seen.length).toBeLessThan(120);
    [breaks, alter] = [false, (document) => document];
    await pay({ amount: 21 });
    const { items } = await gate.supervisor.activity({ agent: agent.agent });
    expect(items.filter(({ result }) => result === "failed")).toHaveLength(20);
  });

  it("does not ask again about a request that never reached the gate", async () => {
    const connected = [];
    const transport = async (to, request) => {
      connected.push(JSON.parse(request.body).type.split(":").at(-2));
      const response = await fetch(to, request);
      return { status: response.status, bytes: new Uint8Array(await response.arrayBuffer()) };
    };
    const pay = tool("pay", { url: gate.url, transport });
    await pay({ amount: 1 });
    await gate.stop();
    // The first try after a stop may find a connection that was kept open.
    await fetch(gate.url).catch(() => {});
    await sleep(50);
    connected.length = 0;
    await refused(pay({ amount: 2 }), "gateUnavailable").finally(() => gate.serve());
    expect(new Set(connected)).toEqual(new Set(["authorize"]));
  });
});

describe("terms that were kept", () => {
  const PATH = "{ reversible: true, params: { path: { type: string, format: path } } }";
  async function publish(read) {
    await gate.publish(policyWith(read));
    seen = [];
  }
  beforeEach(() => () => gate.publish(POLICY));

  it("never judge an argument whose type has changed", async () => {
    const read = tool("read", { root: "/nowhere" });
    expect(await read({ path: "a" })).toEqual({ path: "a" });
    await publish(PATH);
    const before = await gate.size();
    expect(await read({ path: "a" })).toEqual({ path: "/nowhere/a" });
    expect([await exchanges(), await gate.size()]).toEqual([["authorize", "scope", ...TWO], before + 3]);
  });

  it("never refuse an argument that the policy no longer declares", async () => {
    await publish(PATH);
    const read = tool("read");
    await read({ path: "/a" });
    await refused(read({ PATH: "/a" }), "invalidRequest");
    await publish("{ reversible: true }");
    expect(await read({ PATH: "/a" })).toEqual({ PATH: "/a" });
  });

  it("never run a tool that has become costly with no relying party, nor refuse one that is reversible again", async () => {
    const read = tool("read", { relyingParty: undefined });
    await read({});
    await publish("{}");
    await expect(read({})).rejects.toThrow("It counts as costly");
    expect(seen).not.toContain("RUN");
    await publish("{ reversible: true }");
    expect(await read({})).toEqual({});
  });

  it("spend no approval when they are stale", async () => {
    const pay = tool("pay");
    await review(gate, (await refused(pay({ amount: 200 }), "approvalRequired")).refusal.decisionId);
    await gate.publish(POLICY.replace("number } }", "number }, idempotent: true }"));
    expect(await pay({ amount: 200 })).toEqual({ amount: 200 });
  });
});

describe("the hook", () => {
  let stateFolder;
  beforeEach(() => {
    stateFolder = scratch();
  });

  async function call() {
    const options = { agent: through(agent.signer), relyingParty: gate.relyingPartySigner, stateFolder, onError };
    const event = { session_id: "s", tool_use_id: "1", tool_name: "pay", tool_input: { amount: 1 }, cwd: "/" };
    const send = (hook_event_name) =>
      new ClaudeCodeHook({ ...options, waitLimit: 0 }).handle({ ...event, hook_event_name });
    run(await send("PreToolUse"));
    await send("PostToolUse");
    return exchanges();
  }

  it("keeps a tool's terms between processes", async () => {
    expect([await call(), await call()]).toEqual([["scope", ...TWO], TWO]);
  });

  it.each([
    ["cut short", '{"operation":', ["scope", ...TWO]],
    ["edited", '{"operation":"pay","reversible":true,"idempotent":false,"params":{}}', ["authorize", "scope", ...TWO]],
  ])("asks again when they are %s", async (_, text, expected) => {
    await call();
    const file = readdirSync(stateFolder, { recursive: true }).find((name) => name.endsWith(".json"));
    writeFileSync(join(stateFolder, file), text);
    expect([await call(), await call()]).toEqual([expected, TWO]);
  });
});

it("the proxy makes two exchanges for a tool that it has listed", async () => {
  const env = { ...agent.env, ADMISSION_GATE_URL: url, ADMISSION_GATE_DID: gate.did };
  const client = await stdioClient("2025-11-25", ["proxy", ...stdioServer().command], env);
  await client.listTools();
  seen = [];
  await client.callTool({ name: "pay", arguments: { amount: 1 } });
  expect(await exchanges()).toEqual(["authorize", "report"]);
});

describe("the listener", () => {
  const _meta = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientCapabilities": {},
  };
  const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "server/discover", params: { _meta } });

  async function listening() {
    const asker = through(gate.relyingPartySigner);
    const tools = new ToolGate({ asker, relyingParty: gate.relyingPartySigner, onError });
    const upstream = stdioUpstream(stdioServer().command.slice(1));
    const { url, close } = await listen({ gate: tools, upstream, port: 0, host: "127.0.0.1", onError });
    onTestFinished(close);
    const headers = { "content-type": "application/json", authorization: `Bearer ${await tokenFor(agent, url)}` };
    return [url, { method: "POST", headers }];
  }

  it("asks once whether an agent is active, on its first request", async () => {
    const [url, request] = await listening();
    expect([(await fetch(url, { ...request, body })).status, seen]).toEqual([200, ["scope"]]);
  });

  it("asks again after a slow body", async () => {
    const request = httpRequest(...(await listening()));
    const answered = new Promise((resolve) => request.on("response", resolve));
    request.write(body.slice(0, 1));
    await expect.poll(() => seen).toEqual(["scope"]);
    await sleep(1300);
    await gate.supervisor.suspend({ policy: "treasury", agent: agent.agent }, "A test.");
    request.end(body.slice(1));
    expect((await answered).statusCode).toBe(403);
  });
});

it("an agent that holds two policies must name one, whichever its relying party serves", async () => {
  const two = await backOffice();
  const { client } = await two.agent();
  const second = { id: "second", draw: { scenarios: 1 }, scenarios: [{ id: "p", action: "ping", prompt: "Ping?" }] };
  two.writePolicy({ ...second, actions: {}, rules: [], tiers: [0, 1].map((tier) => ({ tier, scope: ["*"] })) });
  const party = signerFromSeed();
  two.writeSettings({ relyingParties: [{ did: party.did, policies: ["treasury"] }] });
  await two.running.reload();
  await two.admit({ agent: client, policy: "second", answer: () => "ALLOW" });
  const options = { ...two.connect(client.connection.signer), relyingParty: party };
  const { refusal } = await refused(guardTool("ping", run, options)({}), "denied");
  expect(refusal.reason).toBe("policyRequired");
  await expectReports(two, refusal.decisionId, { enforcement: "succeeded" });
});
