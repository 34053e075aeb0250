import { cpSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { stringify } from "yaml";
import { SupervisorClient } from "../../src/client/supervisor.js";
import { signerFromSeed } from "../../src/crypto/sodium.js";
import { cli } from "../support/cli.js";
import { refused, TestGate } from "../support/gate.js";
import { standIn } from "../support/stand-in.js";

const soon = (check) => vi.waitFor(check, { timeout: 10_000 });
const logged = (gate, text) => gate.logs.findLast(({ msg }) => msg.includes(text));
const versionOf = async (gate) =>
  (await (await fetch(`${gate.url}/.well-known/admission-gate`)).json()).policies[0].version;

describe("saving gate.yaml", () => {
  test("replaces the supervisors at once, each time that the file is replaced", async () => {
    const gate = await TestGate.start();
    const file = join(gate.home, "gate.yaml");
    for (const signer of [signerFromSeed(), signerFromSeed()]) {
      writeFileSync(`${file}.new`, stringify({ ...gate.settings, supervisors: [{ did: signer.did }] }));
      renameSync(`${file}.new`, file);
      await soon(() => expect(gate.inner.settings.supervisors).toEqual([{ did: signer.did }]));
      const application = await gate.answered();
      await refused(gate.supervisor.approve(application), "permissionDenied");
      await new SupervisorClient(gate.connect(signer)).approve(application);
    }
  });

  test("changes the relying parties, and says which other keys wait for a reload", async () => {
    const gate = await TestGate.start();
    gate.writeSettings({ relyingParties: [], statusAccess: "relyingParties" });
    await soon(() => expect(gate.inner.settings.relyingParties).toEqual([]));
    expect(gate.inner.settings.statusAccess).toBe("public");
    expect(logged(gate, "SIGHUP").keys).toEqual(["statusAccess"]);
  });

  test("changes nothing when the file is cut short, empty, only a comment, or missing", async () => {
    const gate = await TestGate.start();
    const [file, before] = [join(gate.home, "gate.yaml"), gate.inner.settings];
    writeFileSync(file, readFileSync(file, "utf8").slice(0, 50));
    await soon(() => expect(logged(gate, "not reloaded").why).toMatch(/gate\.yaml:2: /));
    for (const text of ["", "# Settings\r\n", "---\n# Settings\n", undefined]) {
      gate.logs.length = 0;
      text === undefined ? rmSync(file) : writeFileSync(file, text);
      await soon(() => expect(logged(gate, "holds no setting")).toBeDefined());
      await gate.running.reload();
      expect(gate.inner.settings).toEqual(before);
    }
  });
});

describe("a reload", () => {
  test("brings in a new policy version, authority and judge", async () => {
    const gate = await TestGate.start();
    const risk = await standIn(() => ({ value: 0.1, asOf: new Date().toISOString() }));
    gate.writePolicy({ version: "9.0" });
    gate.writeSettings({ authorities: { "risk-engine": { url: risk.url } } });
    expect(await gate.running.reload()).toBe(true);
    expect(await versionOf(gate)).toBe("9.0");
    const signals = new Map([["risk", { authorities: ["risk-engine"], maxAge: 1000 }]]);
    await gate.inner.signals.resolve(signals, ["risk"], { agent: gate.did }, { reversible: false });
    expect([risk.received.length, gate.risk.received.length]).toEqual([1, 0]);

    gate.writeSettings({ judge: { url: risk.url, model: "small" } });
    await gate.running.reload();
    expect(await (await fetch(`${gate.url}/policies/treasury/9.0`)).text()).toContain("judge/small");
  });

  test.each([
    ["a bad setting", { statusAccess: "friends" }, "statusAccess"],
    ["a judge with no key", { judge: { url: "http://127.0.0.1:9", model: "m", apiKeyEnv: "UNSET_KEY" } }, "UNSET_KEY"],
  ])("with %s leaves every old setting and policy in force", async (_, settings, why) => {
    const gate = await TestGate.start();
    const [before, version] = [gate.inner.settings, await versionOf(gate)];
    gate.writeSettings({ submissionOrigins: ["https://example.com"], ...settings });
    gate.writePolicy({ version: "9.0" });
    expect(await gate.running.reload()).toBe(false);
    expect(logged(gate, "not reloaded").why).toContain(why);
    expect([gate.inner.settings, await versionOf(gate)]).toEqual([before, version]);
  });

  test.each([
    ["threshold", (gate) => gate.writePolicy({ version: "9.0", threshold: 7 })],
    ["raise the version", (gate) => gate.writePolicy({ title: "Other" })],
    [
      "the same id and version",
      (gate) => {
        gate.writePolicy({ version: "9.0" });
        cpSync(join(gate.home, "policies/treasury"), join(gate.home, "policies/copy"), { recursive: true });
      },
    ],
  ])("that refuses one policy (%s) keeps its old version, and brings in all else", async (why, spoil) => {
    const gate = await TestGate.prepare();
    for (const id of ["changed", "removed"]) gate.writePolicy({ id });
    await gate.serve();
    spoil(gate);
    gate.writePolicy({ id: "changed", version: "2.0" });
    gate.writePolicy({ id: "added" });
    rmSync(join(gate.home, "policies/removed"), { recursive: true });
    gate.writeSettings({ statusAccess: "relyingParties" });

    for (const _again of [1, 2]) {
      expect(await gate.running.reload()).toBe(false);
      const served = await gate.inner.policies.list(gate.inner.ledger.sql);
      expect(served.map(({ ref }) => `${ref.id}/${ref.version}`)).toEqual(["added/1.0", "changed/2.0", "treasury/1.0"]);
    }
    expect(logged(gate, "not reloaded").why).toContain(why);
    expect(gate.inner.settings.statusAccess).toBe("relyingParties");
  });

  test("warns, as a start and `doctor` do, of what YAML cut short in gate.yaml or a policy", async () => {
    const gate = await TestGate.prepare();
    const edit = (path, from, to) =>
      writeFileSync(join(gate.home, path), readFileSync(join(gate.home, path), "utf8").replace(from, to));
    edit("gate.yaml", "name: Supervisor", "name: Night desk #2");
    edit("policies/treasury/policy.yaml", /^title: .*/m, "title: Rules of desk #2");
    const places = [expect.stringMatching(/gate\.yaml:\d/), expect.stringMatching(/policy\.yaml:\d/)];
    const warned = () => gate.logs.splice(0).flatMap(({ at }) => at ?? []);
    await gate.serve();
    expect(warned()).toEqual(places);
    await gate.running.reload();
    expect(warned()).toEqual(places);
    expect((await cli(["doctor", "--home", gate.home])).stdout.match(/warning.*yaml:.*/g)).toEqual(places);
  });

  test("names the keys that need a restart, and applies the rest", async () => {
    const gate = await TestGate.start();
    gate.writeSettings({ publicUrl: "https://gate.example.com", statusAccess: "relyingParties" });
    await gate.running.reload();
    expect(logged(gate, "restart").keys).toEqual(["publicUrl"]);
    expect(gate.inner.settings).toMatchObject({ publicUrl: undefined, statusAccess: "relyingParties" });
  });
});
