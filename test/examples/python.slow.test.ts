import { execFile } from "node:child_process";
import { statSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import express from "express";
import { beforeAll, beforeEach, expect, onTestFinished, test } from "vitest";
import { Bank } from "../../examples/payments-service/bank.mjs";
import { paymentsService } from "../../examples/payments-service/service.mjs";
import { readKeyFile } from "../../src/crypto/key-file.js";
import { review, serveApp } from "../support/enforcement.js";
import { examplePath } from "../support/examples.mjs";
import { rotate } from "../support/rotation.js";
import { scratch } from "../support/scratch.js";
import { gateUnder } from "./example-gate.js";

const MISSING = "TEST_PYTHON does not name a Python that has examples/python/requirements.txt installed";

let gate, folder;

beforeAll(async () => {
  gate = await (await gateUnder("payments-service/policy")).serve();
});

beforeEach(({ skip }) => {
  if (!process.env.TEST_PYTHON && process.env.CI) throw new Error(MISSING);
  if (!process.env.TEST_PYTHON) skip(MISSING);
  folder = scratch();
});

/** Runs the agent. `onWaiting` gets the id of the application that it asks a supervisor to decide. */
function agent(args, onWaiting) {
  return new Promise((resolve, reject) => {
    const argv = [examplePath("python/agent.py"), ...args.map(String)];
    const child = execFile(process.env.TEST_PYTHON, argv, { cwd: folder }, (error, stdout, stderr) =>
      resolve({ status: error?.code ?? 0, stdout, stderr }),
    );
    onTestFinished(() => child.kill());
    createInterface(child.stdout).on("line", (line) => {
      const applicationId = /approve (\S+)$/.exec(line)?.[1];
      if (applicationId) onWaiting?.(applicationId).catch(reject);
    });
  });
}

const admit = (decision, url = gate.url) =>
  agent(["admit", gate.did, "--url", url], async (applicationId) => {
    const { did } = await readKeyFile(join(folder, "key.json"));
    await gate.supervisor[decision]({ applicationId, agent: did }, "Reviewed.");
  });

test("it is admitted, and pays only what the gate allows", async () => {
  const bank = new Bank(20_000);
  const options = gate.connect(gate.relyingPartySigner);
  const service = await serveApp((audience) => paymentsService(bank, { ...options, audience }));
  const pay = (...args) => agent(["pay", ...args, "--url", service]);
  expect((await pay(8274, 900)).stdout).toMatch(/^403 .*notAdmitted/);

  expect(await admit("approve")).toMatchObject({ status: 0, stdout: expect.stringContaining("validated, at tier 1") });
  expect(statSync(join(folder, "key.json")).mode & 0o077).toBe(0);
  expect(await pay("Müller 82/74", 900.5)).toMatchObject({ status: 0, stdout: '201 {"paid":900.5}\n' });
  expect(await pay(8275, 12_000)).toMatchObject({ status: 1, stdout: expect.stringMatching(/^403 /) });

  const { decisionId } = JSON.parse((await pay(8276, 8400)).stdout.replace(/^428 /, ""));
  await review(gate, decisionId);
  await pay(8276, 8400, "--approval", decisionId);
  expect((await pay(8276, 8400, "--approval", decisionId)).stdout).toMatch(/^403 .*approvalSpent/);
  expect(bank.transfers).toMatchObject([
    { invoice: "Müller 82/74", amount: 900.5 },
    { invoice: "8276", amount: 8400 },
  ]);
});

test("it stops when a supervisor denies it", async () => {
  expect(await admit("deny")).toMatchObject({ status: 1, stderr: expect.stringMatching(/^agent-admission\/issue:/) });
});

test.each([
  ["changed", /not signed by did:key/, (reply) => ({ ...reply, payload: { ...reply.payload, applicationId: "x" } })],
  ["replayed", /answers another request/, (_reply, first) => first],
])("it believes no reply that is %s on its way", async (_, cause, spoil) => {
  let first;
  const relay = express()
    .get("/*path", (request, response) => response.redirect(gate.url + request.path))
    .use(express.json(), async ({ body }, response) => {
      const { reply } = await gate.post(body);
      first ??= reply;
      response.json(spoil(reply, first));
    });
  const result = await admit("approve", await serveApp(() => relay));
  expect(result).toMatchObject({ status: 1, stderr: expect.stringMatching(cause) });
});

test("it says what to do about a gate whose key was rotated", async () => {
  await rotate(gate);
  expect(await admit("approve")).toMatchObject({ status: 1, stderr: expect.stringContaining("ask its operator") });
  gate.did = gate.inner.did;
  expect(await admit("approve")).toMatchObject({ status: 0 });
});
