import { toNodeHandler } from "@modelcontextprotocol/node";
import { createMcpHandler } from "@modelcontextprotocol/server";
import { beforeAll, beforeEach, describe, expect, test } from "vitest";
import { backOffice } from "../../support/back-office.js";
import { cli } from "../../support/cli.js";
import { serveApp } from "../../support/enforcement.js";
import { currentServer } from "./current-server.mjs";
import { admitted, expectExecution, POLICY, REVISIONS, refusalIn, stdioClient, valueIn } from "./support.js";

let office, url, agent, ran, intercept;

beforeAll(async () => {
  office = await backOffice(POLICY);
  const serve = toNodeHandler(createMcpHandler(() => currentServer((value) => ran.push(value))));
  url = await serveApp(() => (request, response) => {
    if (request.headers.authorization !== "Bearer secret") response.writeHead(401).end();
    else (intercept ?? serve)(request, response);
  });
});

beforeEach(async () => {
  [agent, ran, intercept] = [await admitted(office), [], undefined];
});

const proxied = (revision, env) =>
  stdioClient(revision, ["proxy", "--upstream", url], {
    ...agent.env,
    ADMISSION_GATE_UPSTREAM_TOKEN: "secret",
    ...env,
  });
const pay = (client, args, options) => client.callTool({ name: "pay", arguments: args }, options);

describe.each(REVISIONS)("a client of %s", (revision) => {
  test("reaches a remote server's tools only when the gate allows it", async () => {
    const client = await proxied(revision);
    expect((await client.listTools()).tools.map(({ name }) => name)).not.toContain("wipe");
    expect(refusalIn(await pay(client, { amount: 5000 })).outcome).toBe("DENY");
    const args = { amount: 1, region: "Zürich\r\nx-admin: 1" };
    expect(valueIn(await pay(client, args))).toEqual(args);
    expect(ran).toEqual([args]);
    await expectExecution(office, agent, "succeeded");
  });
});

test("a cancelled call is cancelled at the server, and is unknown", async () => {
  const cancel = new AbortController();
  const hanging = (await proxied("2026-07-28")).callTool({ name: "hang", arguments: {} }, { signal: cancel.signal });
  await expect.poll(() => ran, { timeout: 10_000 }).toEqual(["hanging"]);
  cancel.abort();
  await expect(hanging).rejects.toThrow();
  await expect.poll(() => ran, { timeout: 10_000 }).toContain("cancelled");
  await expectExecution(office, agent, "unknown");
});

test("a call that the server turns away has failed, and one that it may have run is unknown", async () => {
  const client = await proxied("2025-11-25");
  const stream = (response) => response.writeHead(200, { "content-type": "text/event-stream" });
  const failures = [
    [(_, response) => response.writeHead(429).end(), "failed"],
    [
      (_, response) =>
        response.writeHead(400).end('{"error":{"code":-32021,"message":"server behind the proxy failed"}}'),
      "unknown",
    ],
    [(_, response) => response.writeHead(502).end(), "unknown"],
    [(_, response) => response.writeHead(307, { location: "/elsewhere" }).end(), "unknown"],
    [(request) => request.destroy(), "unknown"],
    [(_, response) => stream(response).end(), "unknown"],
    [
      ({ method }, response) =>
        method === "POST" ? stream(response).end("retry: 1\nid: 1\ndata:\n\n") : response.writeHead(404).end(),
      "unknown",
    ],
  ];
  for (const [amount, [failure, execution]] of failures.entries()) {
    intercept = failure;
    await expect(pay(client, { amount })).rejects.toThrow(/server behind the proxy failed/);
    await expectExecution(office, agent, execution);
  }
});

test("a stream that the server ends early is taken up again", async () => {
  const client = await proxied("2025-11-25");
  let id;
  intercept = async (request, response) => {
    response.writeHead(200, { "content-type": "text/event-stream" });
    if (request.headers["last-event-id"] === "7")
      return response.end(`data: {"jsonrpc":"2.0","id":${id},\ndata: "result":{"content":[]}}\n\n`);
    if (request.method === "POST") ({ id } = JSON.parse(Buffer.concat(await request.toArray())));
    response.end(request.method === "POST" ? "retry: 1\nid: 7\ndata:\n\n" : "");
  };
  expect(await pay(client, {})).toEqual({ content: [] });
  await expectExecution(office, agent, "succeeded");
});

test("a wrong token is named as the server's refusal", async () => {
  await expect(proxied("2025-11-25", { ADMISSION_GATE_UPSTREAM_TOKEN: "wrong" })).rejects.toThrow(/HTTP 401/);
});

test("with the gate down, no tool is listed or run", async () => {
  const client = await proxied("2025-11-25", {
    ADMISSION_GATE_URL: await serveApp(() => (request) => request.destroy()),
  });
  await expect(client.listTools()).rejects.toThrow(/not a denial/);
  expect(refusalIn(await pay(client, {})).code).toBe("gateUnavailable");
  expect(ran).toEqual([]);
});

test.each([
  [[], /either --upstream/],
  [["--upstream", "http://127.0.0.1:1", "--", "node"], /either --upstream/],
  [["--upstream", "http://mcp.invalid"], /in the clear/],
  [["--root", "absent", "--", "node"], /not a folder/],
])("proxy %j is a wrong call", async (args, message) => {
  const result = await cli(["proxy", ...args], { env: { ...agent.env, ADMISSION_GATE_UPSTREAM_TOKEN: "secret" } });
  expect(result).toMatchObject({ status: 2, stderr: expect.stringMatching(message) });
});
