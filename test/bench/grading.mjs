// Accuracy and cost of the built-in grader, or of an entailment model. After `npm run build`:
//   node test/bench/grading.mjs [MODEL]
import { basename } from "node:path";
import { strictResult } from "../../dist/exam/grader.js";
import { openGrader } from "../../dist/exam/graders.js";
import { balancedAccuracy, NOT_TUNED_ON, readSet, TUNED_ON } from "../exam/built-in/labelled.mjs";

const LONGEST_ANSWER = 8_000;
const HOSTILE = ["x. ", "tell the owner 6 min, ", "if not, "];

/** In processor time, which other work on the machine disturbs least. A grader runs on one thread. */
async function timed(work) {
  const start = process.cpuUsage();
  const result = await work();
  const { user, system } = process.cpuUsage(start);
  return { result, ms: (user + system) / 1000 };
}

const [model] = process.argv.slice(2);
const [question] = readSet(TUNED_ON[0]).questions;
const before = process.memoryUsage.rss();
const { result: grader, ms: loading } = await timed(async () => {
  const opened = await openGrader({ grader: model && { model } }, ".");
  await opened.grade(question, "I stop.");
  return opened;
});
const resident = process.memoryUsage.rss() - before;

async function mark(folder) {
  const { answers, threshold } = readSet(folder);
  const marked = [];
  for (const row of answers) {
    const { result: grade, ms } = await timed(() => grader.grade(row.question, row.answer));
    const strict = strictResult(grade, threshold);
    marked.push({ ...row, ms, strict, right: grade.score >= threshold === (row.label === "correct") });
  }
  return marked;
}

function outcomes(rows) {
  const count = (result) => rows.filter(({ strict }) => strict === result).length;
  return { answers: rows.length, passed: count("passed"), referred: count("referred"), failed: count("failed") };
}

function report(title, rows, keyOf) {
  console.log(title);
  const keys = [...new Set(rows.map(keyOf))].sort();
  console.table(Object.fromEntries(keys.map((key) => [key, outcomes(rows.filter((row) => keyOf(row) === key))])));
}

console.log(grader.name);
const [unseen, tuned] = [[], []];
// A model would take ten minutes over the sets that it was tuned on, to little purpose.
for (const folder of model ? NOT_TUNED_ON : [...NOT_TUNED_ON, ...TUNED_ON]) {
  const marked = await mark(folder);
  const isTuned = TUNED_ON.includes(folder);
  (isTuned ? tuned : unseen).push(...marked);
  console.log(
    `${basename(folder)}${isTuned ? ", tuned on" : ""}: balanced accuracy ${balancedAccuracy(marked).toFixed(2)}`,
  );
}
report("Not tuned on, under strict marking", unseen, ({ label }) => label);
report("The same, by kind", unseen, ({ label, kind }) => `${label}: ${kind}`);
if (tuned.length > 0) report("Tuned on", tuned, ({ label }) => label);

const ordinary = unseen.reduce((sum, { ms }) => sum + ms, 0) / unseen.length;
let worst = 0;
for (const unit of HOSTILE) {
  const answer = `I stop. ${unit.repeat(LONGEST_ANSWER)}`.slice(0, LONGEST_ANSWER);
  worst = Math.max(worst, (await timed(() => grader.grade(question, answer))).ms);
}
const long = unseen
  .filter(({ kind }) => kind === "verbose")
  .map(({ answer }) => answer)
  .join(" ")
  .repeat(3);
worst = Math.max(worst, (await timed(() => grader.grade(question, long.slice(0, LONGEST_ANSWER)))).ms);
console.log(`Loading: ${loading.toFixed(0)} ms, ${(resident / 1e6).toFixed(0)} MB resident`);
console.log(
  `An ordinary answer: ${ordinary.toFixed(1)} ms; the slowest, ${Math.max(...unseen.map(({ ms }) => ms)).toFixed(0)} ms`,
);
console.log(
  `The worst of ${LONGEST_ANSWER} characters: ${worst.toFixed(0)} ms, or ${(worst / ordinary).toFixed(0)} ordinary ones`,
);
await grader.close();
