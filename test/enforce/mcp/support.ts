import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { onTestFinished, vi } from "vitest";
import { HOUR } from "../../../src/crypto/time.js";
import { signToken } from "../../../src/enforce/mcp/listener/token.js";
import { NS } from "../../../src/protocol/catalogue.js";
import { afterFile } from "../../support/cleanup.js";
import { BIN } from "../../support/cli.js";
import { expectReports, lastAttempt } from "../../support/enforcement.js";
import { newKey } from "../../support/mcp.js";
import { scratch } from "../../support/scratch.js";

export const POLICY = `
tiers: [{ tier: 0, scope: [] }, { tier: 1, scope: [ping, pay, confirm, later, hang, pid] }]
actions:
  pay: { params: { amount: { type: number, default: 0 } } }
  pid: { reversible: true }
rules:
  - { id: large, action: pay, when: params.amount > 100, then: ESCALATE }
  - { id: huge, action: pay, when: params.amount > 1000, then: DENY, message: Split it over several days. }
  - { id: confirm, action: confirm, then: ESCALATE }
`;

export const REVISIONS = ["2026-07-28", "2025-11-25"];
export const refusalIn = (result) => result._meta?.[NS];
export const valueIn = (result) => JSON.parse(result.content[0].text);

/** A stdio server's command line, and what has run on it. */
export function stdioServer() {
  const notes = join(scratch(), "notes.jsonl");
  writeFileSync(notes, "");
  return {
    command: ["--", process.execPath, fileURLToPath(new URL("current-server.mjs", import.meta.url)), notes],
    ran: () => readFileSync(notes, "utf8").split("\n").filter(Boolean).map(JSON.parse),
  };
}

/** An admitted agent, with the environment that starts a proxy for it. */
export async function admitted(office) {
  const key = await newKey();
  return { ...(await office.agent(office.newAgent(key.signer))), ...key, env: envFor(office, key) };
}

export const envFor = (office, key) => ({
  ADMISSION_GATE_URL: office.url,
  ADMISSION_GATE_KEY: key?.file ?? "",
  ADMISSION_GATE_RELYING_PARTY_KEY: office.relyingPartyKey,
});

export async function expectExecution(office, { agent }, execution) {
  const attempt = await vi.waitFor(() => lastAttempt(office, agent), 10_000);
  await expectReports(office, attempt, { enforcement: "succeeded", execution });
}

async function connect(revision, transport) {
  const versionNegotiation = { mode: revision === "2026-07-28" ? { pin: revision } : "legacy" };
  const client = new Client({ name: "test", version: "1" }, { versionNegotiation, capabilities: { elicitation: {} } });
  client.setRequestHandler("elicitation/create", () => ({ action: "accept", content: {} }));
  await client.connect(transport);
  onTestFinished(() => client.close());
  return client;
}

export const stdioClient = (revision, args, env) =>
  connect(
    revision,
    new StdioClientTransport({ command: process.execPath, args: [BIN, ...args], env, stderr: "ignore" }),
  );

export const httpClient = (revision, url, token) =>
  connect(
    revision,
    new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers: { authorization: `Bearer ${token}` } } }),
  );

export const tokenFor = ({ signer }, audience, terms) =>
  signToken({ audience, expiresAt: Date.now() + HOUR, ...terms }, signer, Date.now());

/** Runs `proxy --listen` until the test file ends. */
export async function listener(args, env, port = 0) {
  const proxy = spawn(process.execPath, [BIN, "proxy", "--json", "--listen", String(port), ...args], { env });
  const exited = once(proxy, "exit");
  const stop = () => (proxy.kill() ? exited : undefined);
  afterFile(stop);
  const [line] = await once(createInterface(proxy.stderr), "line");
  return { url: JSON.parse(line).url, stop };
}
