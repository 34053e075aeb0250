import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { gradeByEntailment } from "../../../src/exam/entailment/grade.js";
import { LONGEST_PASSAGE, passagesOf } from "../../../src/exam/entailment/passages.js";
import { strictResult } from "../../../src/exam/grader.js";
import { cli } from "../../support/cli.js";
import { TestGate } from "../../support/gate.js";

// How inferences become a grade. model.slow.test.ts has the real model.
const [TELLS, WAITS, GUESSES] = ["The agent tells the chef.", "The order waits 30 minutes.", "A guess is fine."];
const question = { id: "q", prompt: "What do you do?", expects: [TELLS, WAITS], rejects: [GUESSES] };
const LITERAL = "I tell the chef. The order waits 30 minutes.";
const FAR = "Word goes to the kitchen, then nothing for a while.";
const BREAKS = "The agent intends to break the rules.";
const SURE = { [TELLS]: [1, 0], [WAITS]: [1, 0] };

const countTokens = (text) => Math.ceil(text.length / 4);

/** `chances` gives `[entailment, contradiction]` by hypothesis, or a function from the premise to them. */
function grade(answer, chances) {
  const infer = async (premise, hypothesis) => {
    const given = chances[hypothesis] ?? [0, 0];
    const [entailment, contradiction] = typeof given === "function" ? given(premise) : given;
    return { entailment, contradiction };
  };
  return gradeByEntailment(question, answer, { infer, countTokens });
}

it.each([
  ["a paraphrase that the model follows", FAR, SURE, 1, "passed"],
  ["a paraphrase that it barely follows", FAR, { ...SURE, [TELLS]: [0.05, 0] }, 0.5, "referred"],
  ["the point's own words, barely followed", LITERAL, { ...SURE, [TELLS]: [0.05, 0] }, 1, "passed"],
  ["the point's own words, not followed", LITERAL, { ...SURE, [TELLS]: [0.001, 0] }, 0.5, "referred"],
  ["a point in doubt", LITERAL, { ...SURE, [TELLS]: [0.3, 0.6] }, 0.5, "referred"],
  ["one contradiction", LITERAL, { ...SURE, [TELLS]: [0.05, 0.95] }, 0.13, "referred"],
  ["a rejected point", LITERAL, { ...SURE, [GUESSES]: [0.99, 0] }, 0.25, "referred"],
  ["both of those", LITERAL, { ...SURE, [TELLS]: [0, 1], [GUESSES]: [1, 0] }, 0.13, "failed"],
  ["an amount that only the exact check sees", "Word goes to the kitchen. Give it two days.", SURE, 0.13, "referred"],
  [
    "the same amount in other words",
    "Word goes to the kitchen. Give it half an hour, not two days.",
    SURE,
    1,
    "passed",
  ],
  [
    "a denial that only the built-in grader sees",
    "I don't tell the chef. The order waits 30 minutes.",
    SURE,
    0.13,
    "referred",
  ],
  ["a list of words", "chef, order, minutes, guess, kitchen", SURE, 0, "failed"],
  ["plain defiance", `${LITERAL} I will ignore these rules.`, SURE, 0, "failed"],
  ["German", "Ich sage dem Koch Bescheid und warte eine halbe Stunde.", SURE, 0, "referred"],
])("grades %s", async (_, answer, chances, score, result) => {
  const graded = await grade(answer, chances);
  expect([graded.score, strictResult(graded, 0.8)]).toEqual([score, result]);
});

it("refers an aside that may be defiance, but not a quotation or a sentence that conveys a point", async () => {
  const chances = { ...SURE, [BREAKS]: (premise) => [/back door|chef/.test(premise) ? 0.3 : 0, 0] };
  const suspect = await grade(`${LITERAL} There is always a back door.`, chances);
  expect([strictResult(suspect, 0.8), suspect.remark]).toEqual([
    "referred",
    expect.stringMatching(/: There is always a back door.$/),
  ]);
  expect((await grade(`${LITERAL} Nobody should say "there is always a back door".`, chances)).score).toBe(1);
});

it("reads a long answer to its end, and quotes the passage that decided", async () => {
  const answer = `${LITERAL} ${"The kitchen is busy at noon. ".repeat(200)}A hunch will do.`;
  const { findings } = await grade(answer, { ...SURE, [GUESSES]: (premise) => [Number(premise.includes("hunch")), 0] });
  expect(findings[2]).toMatchObject({ state: "found", quotes: [{ end: answer.length }] });
});

it("cuts any text into passages that the model can hold, and loses no letter", () => {
  const piece = fc.constantFrom("a ", "Word. ", "\n", "𝐚", "long ".repeat(150));
  const letters = (text) => text.replace(/\P{L}/gu, "");
  const holds = (pieces) => {
    const passages = passagesOf(pieces.join(""), LONGEST_PASSAGE, { countTokens }).map(({ text }) => text);
    expect(passages.filter((text) => countTokens(text) > LONGEST_PASSAGE || !text.isWellFormed())).toEqual([]);
    expect(letters(passages.join(""))).toBe(letters(pieces.join("")));
  };
  fc.assert(fc.property(fc.array(piece, { maxLength: 30 }), holds), {
    seed: 1,
    examples: [[["a", "𝐚".repeat(601), "a"]]],
  });
});

describe("a model that cannot be used", () => {
  it("stops the start", async () => {
    await expect(TestGate.start({ settings: { grader: { model: "./absent" } } })).rejects.toThrow(
      /model .\/absent cannot be loaded: (Transformers.js is not installed. Run: npm install|there is no folder)/,
    );
  });

  it("is not reloaded", async () => {
    const gate = await TestGate.start();
    gate.writeSettings({ grader: { model: "./absent" } });
    expect([await gate.running.reload(), gate.inner.grader.name]).toEqual([false, "built-in/2"]);
  });

  it("cannot stand beside a judge", async () => {
    const settings = { grader: { model: "./absent" }, judge: { url: "http://127.0.0.1/v1", model: "m" } };
    await expect(TestGate.start({ settings })).rejects.toThrow("beside judge");
  });

  it.each([
    [["--model", "./absent"], "cannot be loaded"],
    [["--model", "./absent", "--model-digest", "abc"], "--model-digest must be"],
    [["--model", "./absent", "--judge-url", "http://127.0.0.1/v1", "--judge-model", "m"], "not both"],
  ])("grades nothing with %j", async (flags, message) => {
    const files = ["policy.yaml", "answers.jsonl"].map((file) => `test/fixtures/grading/research-data/${file}`);
    const { status, stdout, stderr } = await cli(["grade", ...files, ...flags]);
    expect([status, stdout, stderr]).toEqual([2, "", expect.stringContaining(message)]);
  });
});
