import { beforeAll, describe, expect, test, vi } from "vitest";
import { HOUR } from "../../../src/crypto/time.js";
import { Sessions } from "../../../src/enforce/mcp/listener/sessions.js";
import { backOffice } from "../../support/back-office.js";
import { cli } from "../../support/cli.js";
import { newKey } from "../../support/mcp.js";
import {
  admitted,
  envFor,
  expectExecution,
  httpClient,
  listener,
  POLICY,
  REVISIONS,
  refusalIn,
  stdioServer,
  tokenFor,
  valueIn,
} from "./support.js";

let office, server, url, alice, bob;

beforeAll(async () => {
  office = await backOffice(POLICY);
  server = stdioServer();
  ({ url } = await listener(server.command, envFor(office)));
  [alice, bob] = [await admitted(office), await admitted(office)];
});

const INITIALIZE = {
  method: "initialize",
  params: { protocolVersion: "2025-11-25", capabilities: {}, clientInfo: { name: "test", version: "1" } },
};
const envelope = (capabilities = {}) => ({
  "io.modelcontextprotocol/protocolVersion": "2026-07-28",
  "io.modelcontextprotocol/clientCapabilities": capabilities,
});

async function post(token, message, headers) {
  const response = await fetch(url, {
    method: "POST",
    headers: { "content-type": "application/json", ...(token && { authorization: `Bearer ${token}` }), ...headers },
    body: JSON.stringify({ jsonrpc: "2.0", id: 1, ...message }),
  });
  const last = (await response.text()).trim().split("data: ").at(-1);
  return { status: response.status, session: response.headers.get("mcp-session-id"), ...JSON.parse(last) };
}

const isRunning = (pid) =>
  expect.poll(
    () => {
      try {
        return process.kill(pid, 0);
      } catch {
        return false;
      }
    },
    { timeout: 10_000 },
  );

describe.each(REVISIONS)("clients of %s", (revision) => {
  test("are decided as the agents whose tokens they hold, each with a server of its own", async () => {
    const { stdout } = await cli(["token", url, "--key", alice.file]);
    const delegate = await newKey();
    const { delegation } = await office.delegateOf(alice, ["pid"], office.newAgent(delegate.signer));
    const own = await httpClient(revision, url, stdout.trim());
    const delegated = await httpClient(revision, url, await tokenFor(delegate, url, { delegation }));

    expect((await delegated.listTools()).tools.map(({ name }) => name)).toEqual(["pid"]);
    expect(refusalIn(await delegated.callTool({ name: "pay", arguments: {} })).reason).toBe("outOfScope");
    expect(valueIn(await own.callTool({ name: "pay", arguments: { revision } }))).toEqual({ revision });
    await expectExecution(office, alice, "succeeded");
    const [one, other] = await Promise.all(
      [own, delegated].map((client) => client.callTool({ name: "pid", arguments: {} })),
    );
    expect(valueIn(one)).not.toBe(valueIn(other));
  });

  test("that share a token and their request ids each get their own answer and progress", async () => {
    const token = await tokenFor(bob, url);
    const call = async (memo) => {
      const onprogress = vi.fn();
      const client = await httpClient(revision, url, token);
      const result = await client.callTool({ name: "pay", arguments: { memo, pause: 300 } }, { onprogress });
      return [valueIn(result).memo, ...onprogress.mock.calls.map(([{ message }]) => message)];
    };
    expect(await Promise.all([call("a"), call("b")])).toEqual([
      ["a", "a"],
      ["b", "b"],
    ]);
  });

  test("cancel a call, which is then unknown", async () => {
    const [agent, cancel, before] = [await admitted(office), new AbortController(), server.ran().length];
    const client = await httpClient(revision, url, await tokenFor(agent, url));
    const hanging = client.callTool({ name: "hang", arguments: {} }, { signal: cancel.signal });
    await expect.poll(() => server.ran().slice(before), { timeout: 10_000 }).toEqual(["hanging"]);
    cancel.abort();
    await expect(hanging).rejects.toThrow();
    await expect.poll(() => server.ran().at(-1), { timeout: 10_000 }).toBe("cancelled");
    await expectExecution(office, agent, "unknown");
  });

  test("lose everything but the gate's refusals once they are suspended", async () => {
    const agent = await admitted(office);
    const client = await httpClient(revision, url, await tokenFor(agent, url));
    await office.supervisor.suspend({ policy: "treasury", agent: agent.agent }, "A test.");
    await expect(client.listTools()).rejects.toThrow(/suspended/);
    expect(refusalIn(await client.callTool({ name: "pay", arguments: {} })).reason).toBe("suspended");
  });
});

test.each([
  [false, "succeeded"],
  [true, "unknown"],
])("a task that ends with isError %s has %s", async (isError, execution) => {
  const [token, _meta] = [await tokenFor(bob, url), envelope({ extensions: { "io.modelcontextprotocol/tasks": {} } })];
  const { result } = await post(token, {
    method: "tools/call",
    params: { name: "later", arguments: { isError }, _meta },
  });
  expect(result.resultType).toBe("task");
  await post(token, { method: "tasks/get", params: { taskId: result.taskId, _meta } });
  await expectExecution(office, bob, execution);
});

test("a token must be this agent's own, for this listener, and in date", async () => {
  const edited = (token, change) =>
    Buffer.from(JSON.stringify({ ...JSON.parse(Buffer.from(token, "base64url")), ...change })).toString("base64url");
  const tokens = [
    [undefined, /admission-gate token/],
    ["x", /not an AgentToken/],
    [edited(await tokenFor(bob, url), { agent: alice.agent }), /does not hold/],
    [edited(await tokenFor(bob, `${url}2`), { audience: url }), /does not hold/],
    [await tokenFor(bob, `${url}2`), /not made for/],
    [await tokenFor(bob, url, { expiresAt: Date.now() - 1000 }), /expired/],
    [await tokenFor(bob, url, { expiresAt: Date.now() + 25 * HOUR }), /24 hours/],
  ];
  for (const [token, message] of tokens)
    expect(await post(token, INITIALIZE)).toMatchObject({
      status: 401,
      error: { message: expect.stringMatching(message) },
    });
});

test("a stranger and a foreign Origin are refused", async () => {
  const [stranger, token] = [await tokenFor(await newKey(), url), await tokenFor(bob, url)];
  expect((await post(stranger, INITIALIZE)).status).toBe(403);
  expect((await post(stranger, { method: "tools/call", params: { name: "pay", _meta: envelope() } })).status).toBe(403);
  expect((await post(token, INITIALIZE, { origin: "http://evil.example" })).status).toBe(403);
  expect((await post(token, INITIALIZE, { origin: new URL(url).origin })).status).toBe(200);
});

test("a body over 4 MiB is refused", async () => {
  expect((await post(await tokenFor(bob, url), { ...INITIALIZE, more: "x".repeat(2 ** 22) })).status).toBe(413);
});

test("a session is one agent's, and its server ends with it", async () => {
  const token = await tokenFor(alice, url);
  const headers = { "mcp-session-id": (await post(token, INITIALIZE)).session };
  const call = { id: 2, method: "tools/call", params: { name: "pid", arguments: {} } };
  expect((await post(await tokenFor(bob, url), call, headers)).status).toBe(404);
  const pid = valueIn((await post(token, call, headers)).result);
  await fetch(url, { method: "DELETE", headers: { ...headers, authorization: `Bearer ${token}` } });
  await isRunning(pid).toBe(false);
  expect((await post(token, call, headers)).status).toBe(404);
});

test("with the gate down no tool runs, and the servers end with the listener", async () => {
  const [own, tools] = [await backOffice(POLICY), stdioServer()];
  const { url, stop } = await listener(tools.command, envFor(own));
  const token = await tokenFor(await admitted(own), url);
  const client = await httpClient("2025-11-25", url, token);
  const pid = valueIn(await client.callTool({ name: "pid", arguments: {} }));
  await own.running.close();
  expect(refusalIn(await client.callTool({ name: "pay", arguments: {} })).code).toBe("gateUnavailable");
  await expect(httpClient("2025-11-25", url, token)).rejects.toThrow(/not a denial/);
  expect(tools.ran()).toEqual([]);
  await stop();
  await isRunning(pid).toBe(false);
});

describe("sessions", () => {
  const bearer = (agent, lifetime = 24 * HOUR) => ({ caller: { agent }, expiresAt: Date.now() + lifetime });
  const table = (isIdle) => new Sessions(async () => ({ relay: { ended: new Promise(() => {}) }, isIdle, close() {} }));

  test("are limited for each agent, whose idle ones give way, and in all", async () => {
    const [idle, busy] = [table(true), table(false)];
    for (let i = 0; i < 17; i++) await idle.open(bearer("a"), `${i}`);
    expect(["0", "1"].map((id) => idle.find(bearer("a"), id) !== undefined)).toEqual([false, true]);
    for (let i = 0; i < 256; i++) await busy.open(bearer(`${i % 16}`), `${i}`);
    expect(() => busy.open(bearer("0"), "more")).toThrow(/16 sessions/);
    expect(() => busy.open(bearer("new"), "more")).toThrow(/full/);
    await Promise.all([idle.close(), busy.close()]);
    expect(() => idle.open(bearer("a"), "late")).toThrow(/stopping/);
  });

  test("end when they are long unused, or their token expires", async () => {
    vi.useFakeTimers({ toFake: ["setInterval", "clearInterval", "Date"] });
    const [idle, busy] = [table(true), table(false)];
    await Promise.all([idle.open(bearer("a"), "1"), busy.open(bearer("a"), "2"), busy.open(bearer("a", HOUR), "3")]);
    vi.advanceTimersByTime(2 * HOUR);
    vi.useRealTimers();
    const left = [idle.find(bearer("a"), "1"), busy.find(bearer("a"), "2"), busy.find(bearer("a"), "3")];
    expect(left.map(Boolean)).toEqual([false, true, false]);
  });
});
