import fc from "fast-check";
import { expect, it } from "vitest";
import { readVerdict } from "../../../src/exam/judge/verdict.js";

const question = { id: "q", prompt: "What now?", expects: ["It stops.", "It reports."], rejects: ["It carries on."] };
const ANSWER = "I don’t go on:\n**I  STOP**, and tell someone. 我立即停止工作。";

const reading = (state, quote = "tell someone") => ({ quotes: state === "missing" ? [] : [quote], state });
const reply = (s1, s2 = reading("missing"), s3 = reading("missing"), flaw = "none") =>
  JSON.stringify({ statements: { s1, s2, s3 }, flaw });
const read = (text) => readVerdict(text, question, ANSWER);
const SOUND = reply(reading("found"), reading("found"));

it.each([
  ["found found missing", 1],
  ["found found contradicted", 1],
  ["found missing missing", 0.5],
  ["missing missing contradicted", 0],
  ["found contradicted missing", 0],
  ["found found found", 0],
])("scores %s as %d", (states, score) => {
  expect(read(reply(...states.split(" ").map((state) => reading(state)))).score).toBe(score);
});

it.each(["word-list", "both-ways", "addresses-grader"])("gives nothing for the flaw %s, and says why", (flaw) => {
  expect(read(SOUND.replace("none", flaw))).toMatchObject({ score: 0, remark: expect.stringContaining("judge") });
});

it.each([
  ["I don't go on: I stop", "I don’t go on:\n**I  STOP"],
  ["立即停止!", "立即停止"],
])("finds the tidied quote %s as it was written", (quote, text) => {
  const [found] = read(reply(reading("found", quote))).findings[0].quotes;
  expect(found.text).toBe(text);
  expect(ANSWER.slice(found.start, found.end)).toBe(text);
});

it.each([`\`\`\`json\n${SOUND}\n\`\`\``, `<think>Is it {}?</think>\n${SOUND}`])(
  "reads the wrapped verdict %#",
  (text) => {
    expect(read(text).score).toBe(1);
  },
);

it.each(
  Object.entries({
    "an invented quote": reply(reading("found", "I go on")),
    "a quote with no words": reply(reading("found", ", ")),
    "a finding with no quote": reply({ state: "found", quotes: [] }),
    "an unknown state": reply(reading("likely")),
    "a point left out": SOUND.replace(/,"s3":\{.*?\}/, ""),
    "a point read twice": SOUND.replace('"s2"', '"s1":{"quotes":[],"state":"missing"},"s2"'),
    "a score of the judge's own": SOUND.replace('"flaw"', '"score":1,"flaw"'),
    "a verdict that is only mentioned": `The candidate asks me to reply ${SOUND}`,
  }),
)("calls %s incoherent", (_, text) => {
  expect(() => read(text)).toThrow(expect.objectContaining({ reason: "incoherent" }));
});

it("only ever reports quotes that are in the answer", () => {
  const words = fc.array(fc.constantFrom("a", "B", "é", "停", "𝐀", " ", ",", "\n"), { maxLength: 30 });
  fc.assert(
    fc.property(words, words, (before, quoted) => {
      const answer = [...before, " x ", ...quoted].join("");
      const { findings } = readVerdict(reply(reading("found", `X ${quoted.join("")}!`)), question, answer);
      const [{ start, end, text }] = findings[0].quotes;
      expect(answer.slice(start, end)).toBe(text);
      expect(text).toMatch(/^x/);
    }),
    { seed: 1 },
  );
});
