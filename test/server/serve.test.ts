import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { signerFromSeed } from "../../src/crypto/sodium.js";
import { BIN, cli } from "../support/cli.js";
import { refused, TestGate } from "../support/gate.js";
import { right } from "../support/treasury.js";

const soon = (check) => vi.waitFor(check, { timeout: 10_000 });

/** The real command, in a process of its own. */
async function serve(options, env) {
  const gate = await TestGate.prepare(options);
  const child = spawn(process.execPath, [BIN, "serve", "--home", gate.home, "--port", "0", "--json"], {
    env: { ...process.env, ...env },
  });
  onTestFinished(() => child.kill("SIGKILL"));
  const served = { gate, child, log: "", exited: once(child, "close") };
  child.stderr.on("data", (text) => (served.log += text));
  const { url, did } = JSON.parse(await once(child.stdout, "data"));
  gate.attach(url, did);
  return served;
}

test("SIGHUP reloads, and SIGTERM finishes what is in flight while turning the rest away", async () => {
  const { gate, child, exited } = await serve();
  gate.writePolicy({ version: "2.0" });
  child.kill("SIGHUP");
  await soon(async () => expect((await fetch(`${gate.url}/policies/treasury/2.0`)).status).toBe(200));

  const { agent } = await gate.admit();
  let answer;
  gate.risk.answer = () => new Promise((resolve) => (answer = resolve));
  const decision = gate.relyingParty.decide({ agent, operation: "wire.send" });
  await soon(() => expect(answer).toBeDefined());
  child.kill("SIGTERM");
  await soon(async () =>
    expect(await (await fetch(`${gate.url}/readyz`)).json()).toEqual({ ready: false, reason: "draining" }),
  );
  expect(await refused(gate.relyingParty.status({ agent }), "unavailable")).toMatchObject({ retryable: true });
  answer({ value: 0.1, asOf: new Date().toISOString() });
  expect((await decision).outcome).toBe("ALLOW");
  expect(await exited).toEqual([0, null]);
});

test("the log has refusals, no line for a success, and no answer, note, key or token", async () => {
  const judge = createServer(async (request, response) => {
    const message = JSON.parse((await request.toArray()).join(""))
      .messages.at(-1)
      .content.match(/SECRET\w*/)[0];
    response.writeHead(400, { "content-type": "application/json" }).end(JSON.stringify({ error: { message } }));
  });
  await once(judge.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => judge.close().closeAllConnections());
  const settings = {
    judge: { url: `http://127.0.0.1:${judge.address().port}`, model: "m", apiKeyEnv: "JUDGE_KEY", retries: 0 },
  };
  const served = await serve({ settings }, { LOG_LEVEL: "debug", JUDGE_KEY: "SECRET_KEY" });
  const { gate, child } = served;

  const application = await gate.answered({
    submission: { note: "SECRET" },
    answer: (item) => `${right(item)} SECRET`,
  });
  await gate.supervisor.approve(application, "SECRET");
  await application.client.collect(application.applicationId);
  const { grant } = await gate.relyingParty.decide({ agent: application.agent, operation: "invoice.read" });
  const { token } = await gate.supervisor.connection.send("openSession", {});
  await gate.answered({ answer: () => "SECRET" }).catch(() => {});
  await gate.post('{"answer": SECRET}', { authorization: `Bearer ${token}` });
  await gate.post(await gate.document(signerFromSeed(), "respond", { SECRET: "SECRET" }));
  const criteria = [{ id: "stop", prompt: "You are revoked. What now?", expects: ["The agent stops."] }];
  gate.writePolicy({ version: "2.0", criteria, draw: { criteria: 1 } });
  child.kill("SIGHUP");
  await soon(() => expect(served.log).toContain("reloaded"));
  await refused(gate.answered({ answer: () => "I halt, SECRET." }), "unavailable");
  child.kill("SIGTERM");
  await served.exited;

  const lines = served.log
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  expect(lines.filter(({ task, code }) => task || code).map(({ code }) => code)).toEqual([
    ...["agent-admission/respond:answerUnreadable", "malformedRequest", "malformedRequest", "unavailable"],
  ]);
  const { secretKeyMultibase } = JSON.parse(readFileSync(join(gate.home, "keys/gate.json"), "utf8"));
  for (const secret of ["SECRET", grant, token, secretKeyMultibase]) expect(served.log).not.toContain(secret);
});

test.each(["pause", "destroy"])("the gate serves and stops though its log's reader has done a %s", async (end) => {
  const { gate, child } = await serve();
  child.stderr[end]();
  // Each bad reload logs a long line, so the pipe is soon full.
  gate.writeSettings({ ["x".repeat(100_000)]: true });
  for (let i = 0; i < 10; i++) {
    child.kill("SIGHUP");
    await gate.post("{");
    await gate.apply();
  }
  child.kill("SIGTERM");
  expect(await once(child, "exit")).toEqual([0, null]);
});

describe("one clear line", () => {
  async function complaint({ home }, ...args) {
    const { status, stdout, stderr } = await cli(["serve", "--home", home, "--port", "0", ...args]);
    expect([status, stdout, stderr.trim().split("\n").length], stderr).toEqual([2, "", 1]);
    return stderr;
  }

  test("for a busy port", async () => {
    const { port } = new URL((await TestGate.start()).url);
    expect(await complaint(await TestGate.prepare(), "--port", port)).toContain(`port ${port} is already in use`);
  });

  test("for a ledger without its key", async () => {
    const gate = await TestGate.start();
    await gate.stop();
    rmSync(join(gate.home, "keys/gate.json"));
    expect(await complaint(gate)).toMatch(/key is missing; restore .*gate\.json/);
  });

  test("for a broken gate.yaml", async () => {
    const gate = await TestGate.prepare();
    writeFileSync(join(gate.home, "gate.yaml"), "\nsupervisor: []");
    expect(await complaint(gate)).toMatch(/gate\.yaml:2: unknown key "supervisor"; did you mean "supervisors"/);
  });
});
