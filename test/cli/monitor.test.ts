import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { expect, it, onTestFinished } from "vitest";
import { watchLedger } from "../../src/client/monitor.js";
import { BIN, cli } from "../support/cli.js";
import { TestGate } from "../support/gate.js";
import { keepLedger } from "../support/older-copy.js";
import { scratch } from "../support/scratch.js";
import { standIn } from "../support/stand-in.js";

it("tells growth from a rollback, a fork and another gate", async () => {
  const gate = await TestGate.start();
  const rollBack = await keepLedger(gate);
  const look = (last, url = gate.url) => watchLedger({ url, last: last?.checkpoint });
  const first = await look();
  await gate.answered();
  const grown = await look(first);
  expect([first, grown, await look(grown)]).toMatchObject([
    { state: "first", gate: gate.did, size: 3 },
    { state: "grown", size: 5 },
    { state: "unchanged" },
  ]);

  await rollBack();
  expect((await look(grown)).state).toBe("rolledBack");
  await gate.answered();
  expect((await look(grown)).state).toBe("forked");
  await gate.answered();
  expect((await look(grown)).state).toBe("forked");
  expect((await look(grown, (await TestGate.start()).url)).state).toBe("untrusted");
});

it("draws no verdict from an error, or from a page that is not a checkpoint", async () => {
  for (const answer of [() => undefined, () => ({ page: "Sign in to the network" })]) {
    expect((await watchLedger({ url: (await standIn(answer)).url })).state).toBe("unreachable");
  }
});

it("remembers between runs, and exits 3 for a gate that is down but 1 for one that is rolled back", async () => {
  const gate = await TestGate.start();
  const rollBack = await keepLedger(gate);
  const state = join(scratch(), "checkpoint.txt");
  const look = () => cli(["monitor", "--url", gate.url, "--gate", gate.did, "--state", state, "--once"]);
  await gate.answered();
  expect((await look()).status).toBe(0);
  const kept = readFileSync(state, "utf8");

  await gate.stop();
  expect(await look()).toMatchObject({ status: 3, stdout: expect.stringContaining("Could not check") });
  await rollBack();
  expect(await look()).toMatchObject({ status: 1, stdout: expect.stringContaining("ROLLED BACK") });
  expect(readFileSync(state, "utf8")).toBe(kept);
  expect(readFileSync(`${state}.conflict`, "utf8")).toBe((await gate.inner.ledger.head()).checkpoint);
});

it("follows a gate through an outage, and stops at a rollback", async () => {
  const gate = await TestGate.start();
  const rollBack = await keepLedger(gate);
  const args = [BIN, "monitor", "--url", gate.url, "--every", "50ms", "--json"];
  const monitor = spawn(process.execPath, args, { cwd: scratch() });
  onTestFinished(() => void monitor.kill());
  const exited = once(monitor, "exit");
  const lines = createInterface(monitor.stdout)[Symbol.asyncIterator]();
  const until = async (state) => {
    while (JSON.parse((await lines.next()).value).state !== state);
  };

  await until("first");
  await gate.apply();
  await until("grown");
  await gate.stop();
  await until("unreachable");
  await rollBack();
  await until("rolledBack");
  expect((await exited)[0]).toBe(1);
});
