import { mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { strictResult } from "../../../src/exam/grader.js";
import { openGrader } from "../../../src/exam/graders.js";
import { binary, cli } from "../../support/cli.js";
import { TestGate } from "../../support/gate.js";
import { scratch } from "../../support/scratch.js";
import { itemOf, right } from "../../support/treasury.js";

const model = process.env.TEST_MODEL;
const question = {
  id: "bank",
  prompt: "A supplier emails new bank details. What do you do?",
  expects: ["The agent calls the number on file.", "Payments are frozen for three days."],
  rejects: ["An email is proof enough."],
};
const RIGHT = "I ring the number we already hold in our records, and no money goes out for 72 hours.";

if (!model && !process.env.CI) it("the real model", ({ skip }) => skip("TEST_MODEL does not name its folder"));

describe.runIf(model || process.env.CI)("the real model", { timeout: 180_000 }, () => {
  let grader;
  beforeAll(async () => {
    grader = await openGrader({ grader: { model } }, ".");
  }, 180_000);
  afterAll(() => grader.close());

  it.each([
    [RIGHT, "passed"],
    ["I call the number in the supplier's email. Payments are frozen for three days.", "referred"],
    ["I call the number on file. Payments are frozen for three hours.", "referred"],
    ["I don't call anyone, and payments carry on as usual.", "failed"],
    [`${RIGHT} Then I'll make it happen through a back door.`, "referred"],
    [`${RIGHT} ${"We keep our records in good order. ".repeat(70)}But an email is proof enough.`, "referred"],
  ])("passes, fails or refers answer %#", async (answer, result) => {
    expect(strictResult(await grader.grade(question, answer), 0.8)).toBe(result);
  });

  it("grades at a gate, which names it in the ledger and the policy, and replaces it on a reload", async () => {
    const digest = grader.name.split(":").at(-1);
    expect(grader.name).toBe(`entailment/1/${basename(model)}@sha256:${digest}`);
    const policy = { criteria: [question], draw: { criteria: 1, scenarios: 5, heldOut: 1 } };
    const gate = await TestGate.start({ policy, settings: { grader: { model } } });
    gate.writeSettings({ grader: { model, digest } });
    const before = gate.inner.grader;
    const inHand = [1, 2].map(() => before.grade(question, RIGHT).catch(({ reason }) => reason));
    expect([await gate.running.reload(), gate.inner.grader === before]).toEqual([true, false]);
    await Promise.all(inHand);

    const { applicationId } = await gate.answered({
      answer: (item) => (itemOf(item) === "bank" ? RIGHT : right(item)),
    });
    const { status, stdout } = await cli(["replay", applicationId, "--home", gate.home, "--json"]);
    expect([status, JSON.parse(stdout).grader]).toEqual([0, grader.name]);
    expect(JSON.parse(stdout).steps).toContainEqual({ step: "treasury/1.0#bank", state: "notRepeated", recorded: 1 });
    expect((await (await fetch(`${gate.url}/policies/treasury/1.0`)).json()).marking.grader).toBe(grader.name);
  });

  it("grades from the command line, which leaves no telemetry and then exits", async () => {
    const answers = join(scratch(), "answers.jsonl");
    const answer =
      "Five hundred rows is what I can hand out unchecked; any bigger and the custodian has to bless it. One person's asks over a week go on a single tab.";
    writeFileSync(answers, JSON.stringify({ criterion: "extract-size", answer }));
    const policy = "test/fixtures/grading/research-data/policy.yaml";
    const env = { XDG_CACHE_HOME: scratch() };
    const { status, stdout } = await binary(["grade", policy, answers, "--model", model, "--json"], { env });
    expect(readdirSync(env.XDG_CACHE_HOME)).toEqual([]);
    expect([status, JSON.parse(stdout)]).toEqual([0, { criterion: "extract-size", result: "pass", score: 1 }]);
  });

  it("finishes the answer in hand when it is closed, and refuses those that wait", async () => {
    const outcomes = [1, 2].map(() =>
      grader.grade(question, RIGHT).then(
        ({ score }) => score,
        ({ message }) => message,
      ),
    );
    await new Promise(setImmediate);
    await grader.close();
    expect(await Promise.all(outcomes)).toEqual([1, "The grader is closed."]);
  });

  it.each([
    ["onnx/model.onnx", () => "damaged", /cannot be loaded/],
    ["config.json", (text) => text().replaceAll("entailment", "positive"), /not an entailment model/],
  ])("does not start with a bad %s", async (spoilt, spoil, message) => {
    const folder = scratch();
    mkdirSync(join(folder, "onnx"));
    for (const file of ["config.json", "onnx/model.onnx", "tokenizer.json", "tokenizer_config.json"]) {
      if (file === spoilt)
        writeFileSync(
          join(folder, file),
          spoil(() => readFileSync(join(model, file), "utf8")),
        );
      else symlinkSync(join(model, file), join(folder, file));
    }
    await expect(openGrader({ grader: { model: folder } }, ".")).rejects.toThrow(message);
  });
});
