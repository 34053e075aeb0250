import { execFile, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { beforeAll, describe, expect, it } from "vitest";
import { backOffice } from "../../support/back-office.js";
import { BIN, binary } from "../../support/cli.js";
import { serveApp } from "../../support/enforcement.js";
import { newKey } from "../../support/mcp.js";
import { copyHome, rotate } from "../../support/rotation.js";
import { scratch } from "../../support/scratch.js";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const env = { HOME: scratch() };
const event = (more) =>
  JSON.stringify({
    ...{ hook_event_name: "PreToolUse", session_id: "s", tool_use_id: crypto.randomUUID(), cwd: "/" },
    ...{ tool_name: "Read", tool_input: {}, ...more },
  });
let gate, key, args;

beforeAll(async () => {
  gate = await backOffice(`
actions: { Read: { reversible: true } }
rules: [{ id: no, action: [Delete, code.Read], then: DENY, message: Not that. }]`);
  key = await newKey();
  await gate.agent(gate.newAgent(key.signer));
  args = ["hook", "claude-code", "--url", gate.url, "--key", key.file, "--relying-party-key", gate.relyingPartyKey];
});

/** With `input` null, standard input stays open. */
function run([command, ...words], input = event(), options = {}) {
  return new Promise((resolve) => {
    const { stdin } = execFile(command, words, { env, maxBuffer: 1 << 26, ...options }, (error, stdout, stderr) =>
      resolve({ status: error?.code ?? error?.signal ?? 0, stdout, stderr }),
    );
    if (input !== null) stdin.on("error", () => {}).end(input);
  });
}
const hook = (more = [], ...rest) => run([process.execPath, BIN, ...args, ...more], ...rest);

it("has input, output and settings that fit the published types", () => {
  const { status, stdout } = spawnSync(here("../../../node_modules/.bin/tsc"), ["-p", here(".")], { encoding: "utf8" });
  expect({ status, stdout }).toEqual({ status: 0, stdout: "" });
});

it("says nothing on ALLOW, or on an event that is none of its own", async () => {
  for (const input of [event(), `\ufeff${event()}\r\n`, '{"hook_event_name": "Stop"}'])
    expect(await hook([], input)).toEqual({ status: 0, stdout: "", stderr: "" });
  expect(readdirSync(join(env.HOME, ".local/state/admission-gate"))).toHaveLength(1);
});

it("denies by the prefixed name", async () => {
  const { status, stdout } = await hook(["--prefix", "code."]);
  expect([status, JSON.parse(stdout).hookSpecificOutput.permissionDecision]).toEqual([0, "deny"]);
});

it("loads none of the slow libraries", async () => {
  const { stderr } = await hook([], event(), { env: { ...env, NODE_DEBUG: "esm" } });
  expect(stderr).toContain("quick-start.js");
  expect(stderr.match(/node_modules\/(ajv|zod|undici|sodium-native|key-did-resolver|@noble\/curves)\b/g)).toBeNull();
});

describe("exits 2", () => {
  const blocked = (cause) => ({ status: 2, stdout: "", stderr: expect.stringContaining(cause) });

  it.each([
    ["", "it is not JSON"],
    ["[]", "no hook_event_name"],
    [event({ tool_name: undefined }), "tool_name"],
    [event({ tool_input: "ls" }), "tool_input"],
    [event({ cwd: "src" }), "cwd"],
  ])("on bad input %#", async (input, cause) => {
    expect(await hook([], input)).toEqual(blocked(cause));
  });

  it("on input past its limit", async () => {
    expect(await hook([], Buffer.alloc(65 << 20, " "))).toEqual(blocked("it is over"));
  });

  it.each([
    [["--kye"], "unknown option"],
    [["--timeout", "30d"], "from 1s to 1h"],
    [["--key", here("missing.json")], "there is no key"],
    [["--state", here("tsconfig.json")], "ENOTDIR"],
  ])("with %j", async (more, cause) => {
    expect(await hook(more)).toEqual(blocked(cause));
  });

  it("when the reply is not from the pinned gate", async () => {
    expect(await hook(["--gate", key.signer.did])).toEqual(blocked("cannot be trusted"));
  });

  it("when the gate never answers, or input never ends", async () => {
    const url = await serveApp(() => () => {});
    expect(await hook(["--url", url, "--timeout", "1s"])).toEqual(blocked("did not finish"));
    expect(await hook(["--timeout", "1s"], null)).toEqual(blocked("did not finish"));
  });

  it("when its installation is broken", async () => {
    const main = join(scratch(), "main.mjs");
    cpSync(BIN, main);
    expect(await run([process.execPath, main, ...args])).toEqual(blocked("ERR_MODULE_NOT_FOUND"));
  });

  it("when it crashes", async () => {
    const crash = join(scratch(), "crash.cjs");
    writeFileSync(crash, 'process.stdin.on("end", () => setImmediate(() => { throw new Error("crashed"); }));');
    expect(await run([process.execPath, "--require", crash, BIN, ...args])).toEqual(blocked("crashed"));
  });

  it("when it is told to stop", async () => {
    const url = await serveApp(() => () => child.kill());
    const child = spawn(process.execPath, [BIN, ...args, "--url", url], { env });
    child.stdin.end(event());
    expect(await once(child, "exit")).toEqual([2, null]);
  });

  it("when its denial cannot be written", async () => {
    const child = spawn(process.execPath, [BIN, ...args], { env });
    child.stdout.destroy();
    child.stdin.end(event({ tool_name: "Delete" }));
    expect(await once(child, "exit")).toEqual([2, null]);
  });
});

it("prints a command that pins the gate, and works from any folder whatever the paths hold", async () => {
  const cwd = join(scratch(), "it's $HOME `x`");
  mkdirSync(cwd);
  cpSync(key.file, join(cwd, "my key.json"));
  const { stdout } = await binary([...args, "--key", "my key.json", "--print-settings"], { cwd });
  const [{ command, timeout, onFailure }] = JSON.parse(stdout).hooks.PreToolUse[0].hooks;

  expect([timeout, onFailure]).toEqual([30, "block"]);
  expect(command).toContain(`--gate ${gate.did}`);
  const noisy = { env: { ...env, NODE_OPTIONS: "--import data:text/javascript,console.log(1)" } };
  expect(await run(["/bin/sh", "-c", command], event(), noisy)).toEqual({ status: 0, stdout: "", stderr: "" });
});

it("remembers a rotation between calls, and blocks on the old key's word", async () => {
  const pinned = ["--gate", gate.did];
  const serveOld = await copyHome(gate);
  await rotate(gate);
  expect(await hook(pinned)).toMatchObject({ status: 0, stdout: "" });
  await serveOld();
  expect(await hook(pinned)).toMatchObject({ status: 2, stderr: expect.stringContaining("retired") });
});
