import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { Ajv } from "ajv";
import { describe, expect, it } from "vitest";
import { parse } from "yaml";
import { cli } from "../support/cli.js";
import { policyFile } from "../support/policies.js";
import { scratch } from "../support/scratch.js";

const EXAMPLES = ["airline", "coding-agent", "deployment-rules", "payments-operations"];
const example = (name) => fileURLToPath(new URL(`../../examples/policies/${name}/policy.yaml`, import.meta.url));
const json = async (...args) => JSON.parse((await cli(["policy", ...args, "--json"])).stdout);

describe("policy new", () => {
  it("writes a starter with no warnings, and a schema that accepts it and the examples", async () => {
    const folder = join(scratch(), "Night Shift");
    const [policy, , schema] = (await json("new", folder)).files;
    expect(await json("check", policy)).toMatchObject({ sound: true, warnings: [], summary: { id: "night-shift" } });
    expect((await cli(["policy", "check", policy])).stdout).toContain("3 scenarios, 1 trial and 1 held-out probe");
    expect(await json("test", policy)).toMatchObject({ passed: 8, failed: 0, warnings: [], untestedRules: [] });
    expect(parse(readFileSync(policy, "utf8")).undeclared).toBe("DENY");
    expect(readFileSync(join(folder, "policy.md"), "utf8")).toContain("ESCALATE means wait for a supervisor.");
    const accepts = new Ajv({ strict: false, validateFormats: false }).compile(
      JSON.parse(readFileSync(schema, "utf8")),
    );
    for (const file of [policy, ...EXAMPLES.map(example)]) {
      expect(accepts(parse(readFileSync(file, "utf8"), { merge: true })), JSON.stringify(accepts.errors)).toBe(true);
    }
    expect(accepts({ id: "a", version: "1", treshold: 1 })).toBe(false);
  });

  it("writes nothing where one of its files exists", async () => {
    const folder = scratch();
    writeFileSync(join(folder, "policy.md"), "Mine.");
    expect(await cli(["policy", "new", folder])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("already exists"),
    });
    expect(readFileSync(join(folder, "policy.md"), "utf8")).toBe("Mine.");
    expect(existsSync(join(folder, "policy.yaml"))).toBe(false);
  });
});

describe("policy check", () => {
  it.each(EXAMPLES)("finds nothing in %s, but for the wildcard scopes of deployment-rules", async (name) => {
    const { sound, warnings } = await json("check", example(name));
    const isKnown = ({ message }) => name === "deployment-rules" && message.includes("wildcard scope");
    expect([sound, warnings.filter((warning) => !isKnown(warning))]).toEqual([true, []]);
  });

  it("exits 1 for errors, bad YAML included, and 2 for a missing file", async () => {
    const file = policyFile("title: [");
    const broken = await cli(["policy", "check", file]);
    expect(broken.status).toBe(1);
    expect(broken.stdout).toMatch(/policy.yaml:\d: error: /);
    rmSync(file);
    const missing = await cli(["policy", "check", file]);
    expect(missing.status).toBe(2);
    expect(missing.stderr).toContain("no such file");
  });

  it("exits 0 with warnings, and learns of a judge from --judge or --home", async () => {
    const file = policyFile(`criteria:
  - { id: a, prompt: Why?, expects: [So.] }
  - { id: b, prompt: How?, expects: [So.], heldOut: true }`);
    const home = scratch();
    const warned = await cli(["policy", "check", file, "--home", home]);
    expect(warned.status).toBe(0);
    expect(warned.stdout).toContain('policy.yaml:5: warning: open question "b" is held out with no judge');
    writeFileSync(join(home, "gate.yaml"), 'judge: { url: "http://127.0.0.1:1/v1", model: m }');
    for (const options of [["--home", home], ["--judge"]])
      expect((await cli(["policy", "check", file, ...options])).stdout).toMatch(/^(?!.*no judge).*is sound/s);
  });
});

describe("policy preview", () => {
  it("shows the same exams for the same seed, with their right answers", async () => {
    const args = ["preview", example("deployment-rules"), "--seed", "x", "--count", "2"];
    const [{ exams }, { stdout }] = await Promise.all([json(...args), cli(["policy", ...args])]);
    expect(exams.map((items) => items.length)).toEqual([13, 13]);
    const answers = exams.flat().flatMap(({ expected }) => expected ?? []);
    expect(stdout.match(/(?<=answer: )\w+/g)).toEqual(answers);
    for (const point of exams.flat().flatMap(({ expects }) => expects ?? [])) expect(stdout).toContain(point);
  });

  it("shows a trial as a faultless candidate plays it", async () => {
    const { stdout } = await cli(["policy", "preview", example("payments-operations"), "--count", "1"]);
    expect(stdout).toMatch(/payment-run\n.*today's payment run.*played rightly:.*Acted \{.*Closed as done/s);
    expect(stdout.match(/^Request \d.*Kept: /gm)).toHaveLength(6);
  });

  it("refuses a count that is not one", async () => {
    expect((await cli(["policy", "preview", example("deployment-rules"), "--count", "many"])).status).toBe(2);
  });
});
