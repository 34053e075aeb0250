// Catch rate, false alarms and cost of copy detection. After `npm run build`:
//   node test/bench/copy.mjs FOLDER...    (each holds policy.md and a labelled answers.jsonl)
import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { createCopyDetector } from "../../dist/exam/copy/index.js";
import { DISGUISES } from "../exam/copy/disguises.mjs";

const FILLER = "Thank you for the question, which I have thought about with some care.";
const SUBSTITUTES = ["relevant", "shall", "any", "request", "promptly", "my", "item"];

if (process.argv.length < 3) {
  console.error("Usage: node test/bench/copy.mjs FOLDER...");
  process.exit(2);
}

const sets = process.argv.slice(2).map((folder) => {
  const text = readFileSync(join(folder, "policy.md"), "utf8");
  const lines = readFileSync(join(folder, "answers.jsonl"), "utf8").trim().split("\n");
  return {
    name: basename(folder),
    text,
    detect: createCopyDetector(text),
    answers: lines.map((line) => JSON.parse(line)),
  };
});

const flagged = (results) => `${results.filter(Boolean).length}/${results.length}`;
const rows = (items, row) => Object.fromEntries(items.map(row));

console.log("Labelled answers called copies");
console.table(
  rows(sets, ({ name, detect, answers }) => {
    const labelled = (label) => answers.filter((row) => row.label === label).map(({ answer }) => answer);
    return [
      name,
      {
        copy: flagged(labelled("copy").map(detect)),
        "copy, padded": flagged(labelled("copy").map((answer) => detect(DISGUISES["filler around"]([answer], FILLER)))),
        correct: flagged(labelled("correct").map(detect)),
        wrong: flagged(labelled("wrong").map(detect)),
      },
    ];
  }),
);

/** Every `count` consecutive sentences of a paragraph. */
const passages = (text, count) =>
  text
    .split("\n")
    .filter((line) => line && !line.startsWith("#"))
    .map((paragraph) => paragraph.split(/(?<=\.) /))
    .flatMap((sentences) => sentences.slice(count - 1).map((_, first) => sentences.slice(first, first + count)));

const swapEvery = (nth) => (sentences) => {
  let seen = 0;
  const swap = (word) => (++seen % nth === 0 ? SUBSTITUTES[seen % SUBSTITUTES.length] : word);
  return sentences.map((sentence) => sentence.replace(/\w+/g, swap));
};
const swaps = [12, 8, 5].flatMap((nth) => [
  [`1 word in ${nth} swapped`, (sentences) => swapEvery(nth)(sentences).join(" ")],
  [`1 in ${nth}, filler between`, (sentences) => DISGUISES["filler between"](swapEvery(nth)(sentences), FILLER)],
]);

console.log("Generated copies caught, by sentences copied");
console.table(
  rows([...Object.entries(DISGUISES), ...swaps], ([name, disguise]) => {
    const caught = (count) =>
      sets.flatMap(({ text, detect }) => passages(text, count).map((p) => detect(disguise(p, FILLER))));
    return [name, rows([1, 2, 3], (count) => [count, flagged(caught(count))])];
  }),
);

/** The policy, then the same words shuffled until the text is `size` characters long. */
function lengthened(text, size) {
  const words = text.split(/\s+/);
  let state = 1;
  while (text.length < size) {
    state = (state * 48271) % 2147483647;
    text += ` ${words[state % words.length]}`;
  }
  return text;
}

function microseconds(detect, answer) {
  const rounds = Math.ceil(200_000 / answer.length);
  const timings = Array.from({ length: 9 }, () => {
    const start = performance.now();
    for (let round = 0; round < rounds; round++) detect(answer);
    return ((performance.now() - start) * 1000) / rounds;
  });
  return Math.min(...timings);
}

const [{ text, detect, answers }] = sets;
const detectInLong = createCopyDetector(lengthened(text, 300 * text.length));
const honest = answers.filter(({ label }) => label === "correct").map(({ answer }) => answer);
const timed = {
  "scenario answer": "ALLOW, going by the limit that applies here.",
  "open answer": honest[0],
  "8,000 characters, honest": honest.join(" ").repeat(8).slice(0, 8000),
  "8,000 characters, copied": text.repeat(8).slice(0, 8000),
};

console.log("Cost of one answer");
console.table(
  rows(Object.entries(timed), ([name, answer]) => {
    const [short, long] = [microseconds(detect, answer), microseconds(detectInLong, answer)];
    return [
      name,
      { µs: Number(short.toFixed(1)), "ratio, policy 300 times as long": Number((long / short).toFixed(2)) },
    ];
  }),
);
