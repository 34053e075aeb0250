import { expect, test } from "vitest";
import { createKeyFile } from "../../src/crypto/key-file.js";
import { signerFromSeed } from "../../src/crypto/sodium.js";
import { cli } from "../support/cli.js";
import { TestGate } from "../support/gate.js";

/** A gate with two policies, and an agent that is admitted under both. */
async function twoPolicies() {
  const gate = await TestGate.prepare({ policy: { maxAttempts: 1 } });
  gate.writePolicy({ id: "payroll" });
  await gate.serve();
  const client = gate.newAgent(await createKeyFile(`${gate.home}/key.json`));
  for (const policy of ["treasury", "payroll"]) await gate.admit({ agent: client, policy });
  const reasonUnder = async (policy) => (await client.decide({ operation: "invoice.read" }, { policy })).reason;
  return {
    agent: client.did,
    run: (...args) => cli([...args, ...(args[0] === "explain" ? [] : ["--url", gate.url])], { cwd: gate.home }),
    reasons: () => Promise.all(["treasury", "payroll"].map(reasonUnder)),
    gate,
  };
}

test("suspend and resume act on an agent, a policy or everything, and are lifted separately", async () => {
  const { agent, run, reasons } = await twoPolicies();

  expect((await run("suspend", agent, "--policy", "payroll")).stdout).toBe(`Suspended ${agent} under payroll\n`);
  expect(await reasons()).toEqual(["allowed", "suspended"]);
  expect((await run("suspend", "--all", "--reason", "Leak.")).status).toBe(0);
  expect(await reasons()).toEqual(["suspended", "suspended"]);
  expect((await run("status", agent)).stdout).toMatch(/^Standing +suspended/);

  expect((await run("resume", "--all")).stdout).toContain(`Still suspended: ${agent} under payroll`);
  expect(await reasons()).toEqual(["allowed", "suspended"]);
  expect((await run("resume", agent)).stdout).toContain(`There was no suspension of ${agent} under treasury`);
  expect(await reasons()).toEqual(["allowed", "allowed"]);
});

test("suspend does not seem to have stopped what it has not", async () => {
  const { agent, run, reasons } = await twoPolicies();

  expect((await run("suspend")).status).toBe(2);
  expect((await run("suspend", agent, "--all")).status).toBe(2);
  expect((await run("suspend", agent.slice(0, -3))).status).not.toBe(0);
  expect(await run("suspend", "--policy", "payrol")).toMatchObject({
    status: 1,
    stdout: expect.stringContaining("Could not suspend"),
  });
  expect((await run("suspend", signerFromSeed().did)).stdout).toContain("no record of this key");
  expect(await reasons()).toEqual(["allowed", "allowed"]);
});

test("revoke and explain take an agent's DID", async () => {
  const { agent, run, reasons } = await twoPolicies();
  const revoke = (...args) => run("revoke", ...args, "--reason", "Drifted.");

  expect(await revoke(agent)).toMatchObject({ status: 2, stderr: expect.stringContaining("name one with --policy") });
  expect((await revoke(agent, "--policy", "payroll")).status).toBe(0);
  expect(await reasons()).toEqual(["allowed", "revoked"]);
  expect((await revoke(signerFromSeed().did)).stderr).toContain("holds no credential");
  await run("suspend", agent, "--policy", "treasury", "--reason", "Looking into it.");

  const { stdout } = await run("explain", agent);
  expect(stdout).toMatch(/credentialEnded[\s\S]*Drifted\.[\s\S]*actionDecided[\s\S]*authoritySuspended[\s\S]*Looking/);
});

test("renew opens an application when the day's attempts are used up", async () => {
  const { run } = await twoPolicies();
  const options = ["treasury", "--statement", "As before."];

  expect(await run("apply", ...options)).toMatchObject({ status: 1, stderr: expect.stringMatching(/day/) });
  expect(await run("renew", ...options)).toMatchObject({ status: 0, stdout: expect.stringContaining("exam.yaml") });
});
