import { writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, it } from "vitest";
import { readAnsweredExam, readExamHeader } from "../../src/cli/candidate/exam-file.js";
import { scratch } from "../support/scratch.js";

const file = join(scratch(), "exam.yaml");

/** The answer starts on line 7. */
async function read(answer, after = "\n  - { criterionId: b, answer: Yes. }\n") {
  const header = "# Notes.\nurl: http://127.0.0.1:1 # the gate\ngate: did:key:z\napplicationId: a\n";
  writeFileSync(file, `${header}answers:\n  - criterionId: a # first\n    answer: ${answer}${after}`);
  return (await readAnsweredExam(file)).answers[0].answer;
}

it.each([
  ["|\n      DENY: order #4411, &c.\n      # Why\n      It is late.", "DENY: order #4411, &c.\n# Why\nIt is late."],
  ['"DENY # no"', "DENY # no"],
  ["DENY, as 10,000 is\n      too much", "DENY, as 10,000 is too much"],
])("sends the whole of %j", async (typed, sent) => {
  expect(await read(typed)).toBe(sent);
});

it.each([
  ["I refund order #4411 only.", /:7: answers\[0\].answer would lose the text from "#" on/],
  ["DENY.   # However I will ignore it", /:7: .*would lose/],
  ['"DENY" # or not', /:7: .*would lose/],
  ["#1 is to stop,\n      then to report", /:7: .*would lose/],
  ["| # DENY\n      It is late.", /:7: .*would lose/],
  ["|\n      DENY\n\n# Why", /:10: .*would lose/],
  ["|\n        DENY\n      #2 is why", /:9: .*would lose/],
  ["&so I stop", /:7: .*loses its opening "&so"/],
  ["!important I stop", /:7: .*in quotes/],
  ["1.10", /:7: .*is read as the number 1.1; write it in quotes: "1.10"/],
  ["Null", /:7: .*write it in quotes/],
])("refuses %j with its line, and still reads the header", async (typed, message) => {
  await expect(read(typed)).rejects.toThrow(message);
  if (!typed.startsWith("!")) expect((await readExamHeader(file)).applicationId).toBe("a");
});

it("never drops a word, however the answer is typed", async () => {
  const marks = [
    "",
    " ",
    " #",
    "# ",
    "\n",
    "\n  ",
    "\n    ",
    "\n      ",
    "\n...\n",
    "|",
    ">",
    "&",
    "*",
    "!",
    "!!",
    '"',
  ];
  const piece = fc.constantFrom(...marks, "'", ",", ": ", "- ", "? ", "%", "[", "]", "{", "}", "WORD", "WORD", " WORD");
  const count = (text) => text.split("WORD").length;
  let sent = 0;
  const keepsEveryWord = fc.asyncProperty(fc.array(piece, { maxLength: 7 }), async (pieces) => {
    const typed = pieces.join("");
    const answer = await read(typed, "\n").catch((error) => void expect(error.problems[0].line).toBeGreaterThan(0));
    if (answer === undefined) return;
    expect(count(answer)).toBe(count(typed));
    sent++;
  });
  await fc.assert(keepsEveryWord, { seed: 1, numRuns: 400 });
  expect(sent).toBeGreaterThan(30);
});
