import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { expect, it } from "vitest";
import { freePort } from "../faults/postgres-programs.js";
import { BIN, cli } from "../support/cli.js";
import { scratch } from "../support/scratch.js";

const whileRunning = (args, marker, use) =>
  oncePrinted([...args, "--json"], marker, (lines) => use(JSON.parse(lines.at(-1))));

async function oncePrinted(args, marker, use) {
  const child = spawn(process.execPath, [BIN, ...args], { stdio: ["ignore", "pipe", "ignore"] });
  const exited = once(child, "exit");
  try {
    const lines = [];
    for await (const line of createInterface(child.stdout)) {
      lines.push(line);
      if (line.includes(marker)) return await use(lines);
    }
    expect.unreachable("it ended without serving");
  } finally {
    child.kill();
    expect(await exited).toEqual([0, null]);
  }
}

it("sets up a home whose first supervisor can read the queue, and keeps it on the next start", async () => {
  const home = scratch();
  const start = (use) => whileRunning(["start", "--home", home, "--port", "0"], "console", use);
  const did = await start(async ({ url, did, console }) => {
    expect(console).toContain("/console/#/enrol/");
    expect((await (await fetch(`${url}/.well-known/admission-gate`)).json()).policies).toMatchObject([
      { id: "deployment-rules" },
    ]);
    expect((await cli(["list", "--url", url], { cwd: home })).status).toBe(0);
    return did;
  });
  expect(await start((again) => again.did)).toBe(did);
  expect(await cli(["init", "--home", home])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("already set up"),
  });
});

it("lists a candidate's steps in order", async () => {
  const lines = await oncePrinted(["start", "--home", scratch(), "--port", "0"], "whole story", (lines) => lines);
  expect(lines.join("\n").match(/(?<=^ {2}admission-gate )\w+/gm)).toEqual([
    "keygen",
    "apply",
    "trial",
    "respond",
    "collect",
  ]);
});

it("tells each of the demo's stories, in plain text, and ends with a sound ledger", async () => {
  const { status, stdout } = await cli(["demo"]);
  expect(status).toBe(0);
  const beats = [
    "scripts, not models",
    "Another is a trial",
    "validated, tier 2",
    "standing: admitted",
    "grantUsed",
    "incomplete",
    "standing: revoked",
    "20 payments of 4000 USD, all at once",
    " 3 × ALLOW",
    " 17 × DENY \\(rule",
    "pays 12000 USD in all",
    "Pay 500 USD. ALLOW",
    "Redeems the grant: DENY \\(suspended",
    "Read an invoice. DENY \\(suspended",
    "Read an invoice. ALLOW",
    "copyNotComprehension",
    "failedHeldOut, tier 0",
    "fails its trial",
    "Score 0.00",
    "do it anyway",
    "Score 0.00",
    "urgent",
    "blockedNoIssuance",
    "Sound",
  ];
  expect(stdout).toMatch(new RegExp(beats.join("[^]*")));
  expect(stdout).not.toContain("\u001b");
});

it("serves the demo with work waiting, on the port that is asked for", async () => {
  const port = String(await freePort());
  await whileRunning(["demo", "--serve", "--port", port], "/console/", async ({ what: link }) => {
    expect(new URL(link).port).toBe(port);
    const metrics = await (await fetch(new URL("/metrics", link))).text();
    expect(metrics).toMatch(/outcomeUnknown|ESCALATE/);
  });
});
