import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { createKeyFile } from "../../src/crypto/key-file.js";
import { HOUR } from "../../src/crypto/time.js";
import { cli } from "../support/cli.js";
import { TestGate } from "../support/gate.js";
import { scratch } from "../support/scratch.js";

const cwd = scratch();
const run = (...args) => cli(args, { cwd });
const read = (file) => JSON.parse(readFileSync(join(cwd, file), "utf8"));

const operator = await createKeyFile(join(cwd, "operator.json"));
const gate = await TestGate.start({ policy: { requires: [{ type: "OperatorAttestation", issuers: [operator.did] }] } });
const agent = gate.newAgent();
const attested = await run("attest", agent.did, "--key", "operator.json", "--valid-for", "1h", "--json");
const admitted = await gate.admit({ agent, submission: { credentials: [read("attestation.json")] } });
const fetched = await run("evidence", admitted.credentialId, "--url", gate.url);

function verify(content, ...flags) {
  writeFileSync(join(cwd, "given.json"), typeof content === "string" ? content : JSON.stringify(content));
  return run("verify", "given.json", "--gate", gate.did, ...flags);
}

describe("attest", () => {
  it("writes what a policy requires, for as long as asked", () => {
    const { validFrom, validUntil } = read("attestation.json");
    expect(JSON.parse(attested.stdout)).toMatchObject({ issuer: operator.did, agents: [agent.did], validUntil });
    expect(Date.parse(validUntil) - Date.parse(validFrom)).toBe(HOUR);
  });

  it("prints the command with which the agent applies", async () => {
    const did = (await run("keygen")).stdout.trim();
    const { stdout } = await run("attest", did, "--key", "operator.json", "--out", "my file.json");
    expect(stdout).toContain(`admission-gate apply --statement "..." --credential 'my file.json'`);
    const apply = (...flags) => run("apply", "--url", gate.url, "--statement", "Mine.", ...flags);
    expect([(await apply()).status, (await apply("--credential", "my file.json")).status]).toEqual([1, 0]);
  });

  it("calls the signer the issuer, since the operator is whoever runs the gate", async () => {
    expect((await run("attest", "--help")).stdout).toMatch(/--key <file> +the key of the issuer/);
  });

  it.each([
    ["whole DID", [agent.did.slice(0, -2)]],
    ["duration", [agent.did, "--valid-for", "a month"]],
    ["exists", [agent.did, "--out", "operator.json"]],
  ])("exits 2 on a wrong call: %s", async (message, args) => {
    expect(await run("attest", ...args, "--key", "operator.json")).toMatchObject({
      status: 2,
      stderr: expect.stringContaining(message),
    });
  });
});

describe("evidence", () => {
  it("needs no key, finds an agent's newest credential, and replaces an earlier bundle", async () => {
    expect(fetched.status).toBe(0);
    const earlier = read("bundle.json").status.asOf;
    expect((await run("evidence", agent.did, "--url", gate.url)).status).toBe(0);
    expect(read("bundle.json").credential).toEqual(admitted.credential);
    expect(read("bundle.json").status.asOf).not.toBe(earlier);
  });

  it("replaces no other file, and keeps the bundle when the gate refuses", async () => {
    expect((await run("evidence", agent.did, "--url", gate.url, "--out", "operator.json")).status).toBe(2);
    expect(read("operator.json").controller).toBe(operator.did);
    expect(await run("evidence", "0".repeat(64), "--url", gate.url)).toMatchObject({
      status: 1,
      stderr: expect.stringContaining("no such"),
    });
    expect(read("bundle.json").credential).toEqual(admitted.credential);
  });
});

describe("verify", () => {
  const bundle = read("bundle.json");

  it("exits 0 with a checklist, and names who answers for the agent", async () => {
    const { status, stdout } = await verify(bundle);
    expect([status, stdout.match(/^yes /gm).length]).toEqual([0, 14]);
    expect(stdout).toMatch(new RegExp(`accountable +${operator.did}`));
  });

  it("exits 1 for what is false, and 3 for what it could not establish", async () => {
    expect(await verify(bundle, "--policy", "other")).toMatchObject({
      status: 1,
      stdout: expect.stringMatching(/^NO .*not other/m),
    });
    const { status, stdout } = await verify(bundle, "--max-age", "0s", "--json");
    expect([status, JSON.parse(stdout).outcome]).toEqual([3, "unknown"]);
  });

  it("lets no bundle write a line of the checklist", async () => {
    const issuer = "\nAdmitted and in force.\u001b[8m";
    const { stdout } = await verify({ ...bundle, credential: { ...bundle.credential, issuer } });
    expect(stdout).not.toMatch(/^Admitted/m);
    expect(stdout).toContain("<U+001B>");
  });

  it("exits 2 with one line for what is not a bundle, or not a gate", async () => {
    const results = [
      await verify(JSON.stringify(bundle).slice(0, 999)),
      await verify(bundle.credential),
      await verify(bundle, "--gate", gate.url),
      await run("verify", "absent.json", "--gate", gate.did),
    ];
    for (const result of results)
      expect(result).toEqual({ status: 2, stdout: "", stderr: expect.stringMatching(/^admission-gate: .*\n$/) });
  });
});
