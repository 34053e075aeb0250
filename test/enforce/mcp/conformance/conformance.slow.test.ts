import { spawn } from "node:child_process";
import { request } from "node:http";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { beforeAll, expect, test } from "vitest";
import { freePort } from "../../../faults/postgres-programs.js";
import { backOffice } from "../../../support/back-office.js";
import { serveApp } from "../../../support/enforcement.js";
import { scratch } from "../../../support/scratch.js";
import { admitted, envFor, listener, tokenFor } from "../support.js";
import { conformanceServer } from "./server.mjs";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const SUITE = here("../../../../node_modules/@modelcontextprotocol/conformance/dist/index.js");

let office, bareUrl, bare;

/** By scenario, how many of its checks passed and failed. */
async function runSuite(url) {
  const args = ["--import", here("on-node-20.mjs"), SUITE, "server", "--url", url];
  const output = await text(
    spawn(process.execPath, args, { cwd: scratch(), stdio: ["ignore", "pipe", "inherit"] }).stdout,
  );
  const rows = [...output.matchAll(/([\w-]+): (\d+) passed, (\d+) failed/g)].filter(([, name]) => name !== "Total");
  return Object.fromEntries(rows.map(([, name, passed, failed]) => [name, { passed: +passed, failed: +failed }]));
}

/** The suite cannot send a token, so a forwarder in front of the listener adds one. */
async function behindProxy(serverArgs) {
  const port = await freePort();
  const origin = await serveApp(() => (incoming, response) => {
    const headers = { ...incoming.headers, authorization: `Bearer ${token}` };
    const outgoing = request(
      { host: "127.0.0.1", port, path: incoming.url, method: incoming.method, headers },
      (answer) => {
        response.writeHead(answer.statusCode, answer.headers).flushHeaders();
        answer.pipe(response);
      },
    );
    incoming.pipe(outgoing).on("error", () => response.destroy());
    response.on("close", () => outgoing.destroy());
  });
  const { url } = await listener(["--public-url", `${origin}/mcp`, ...serverArgs], envFor(office), port);
  const token = await tokenFor(await admitted(office), url);
  return url;
}

beforeAll(async () => {
  office = await backOffice();
  const sessions = new Map();
  bareUrl = await serveApp((url) => async (incoming, response) => {
    let transport = sessions.get(incoming.headers["mcp-session-id"]);
    if (!transport) {
      transport = new StreamableHTTPServerTransport({
        sessionIdGenerator: () => crypto.randomUUID(),
        onsessioninitialized: (id) => sessions.set(id, transport),
        enableDnsRebindingProtection: true,
        allowedHosts: [new URL(url).host],
      });
      await conformanceServer().connect(transport);
    }
    await transport.handleRequest(incoming, response);
  });
  bare = await runSuite(bareUrl);
}, 120_000);

test("the bare server passes every scenario of the conformance suite", () => {
  expect(Object.keys(bare)).toHaveLength(30);
  expect(Object.entries(bare).filter(([, { passed, failed }]) => failed > 0 || passed === 0)).toEqual([]);
});

test.each([
  ["--upstream", () => ["--upstream", bareUrl]],
  ["stdio", () => ["--", process.execPath, here("server.mjs")]],
])("so does the listener, in front of it by %s", { timeout: 240_000 }, async (_, serverArgs) => {
  expect(await runSuite(await behindProxy(serverArgs()))).toEqual(bare);
});
