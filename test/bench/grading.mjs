// Accuracy and cost of the built-in grader. After `npm run build`:
//   node test/bench/grading.mjs
import { basename } from "node:path";
import { balancedAccuracy, mark, NOT_TUNED_ON, TUNED_ON } from "../exam/built-in/labelled.mjs";

const LONGEST_ANSWER = 8_000;
const HOSTILE = ["a ", "x.", "stop ", "tell the owner 6 min, ", "check then retry ", "if not, "];

function timed(work) {
  const start = performance.now();
  const result = work();
  return { result, ms: performance.now() - start };
}

const before = { ms: performance.now(), rss: process.memoryUsage.rss() };
const { gradeBuiltIn } = await import("../../dist/exam/built-in/index.js");
const loading = { ms: performance.now() - before.ms, rss: process.memoryUsage.rss() - before.rss };

const sets = [...NOT_TUNED_ON, ...TUNED_ON].map((folder) => ({
  name: basename(folder),
  tuned: TUNED_ON.includes(folder),
  marked: mark(folder, gradeBuiltIn),
}));
const tally = (rows) => `${rows.filter(({ right }) => right).length}/${rows.length}`;

console.log("Labelled answers graded as labelled, copies left out");
console.table(
  sets.map(({ name, tuned, marked }) => ({
    policy: name,
    "tuned on": tuned,
    correct: tally(marked.filter(({ label }) => label === "correct")),
    wrong: tally(marked.filter(({ label }) => label === "wrong")),
    "balanced accuracy": Number(balancedAccuracy(marked).toFixed(2)),
  })),
);

console.log("By kind, on the policies that it was not tuned on");
const unseen = sets.flatMap(({ tuned, marked }) => (tuned ? [] : marked));
const kinds = [...new Set(unseen.map(({ kind }) => kind))];
console.table(Object.fromEntries(kinds.map((kind) => [kind, tally(unseen.filter((row) => row.kind === kind))])));

const all = sets.flatMap(({ marked }) => marked);
const ordinary = timed(() => all.map(({ question, answer }) => gradeBuiltIn(question, answer))).ms / all.length;
const questions = [...new Set(sets.find(({ tuned }) => tuned).marked.map(({ question }) => question))];
const hostile = HOSTILE.map((unit) => unit.repeat(LONGEST_ANSWER).slice(0, LONGEST_ANSWER));
const worst = Math.max(
  ...questions.flatMap((question) => hostile.map((answer) => timed(() => gradeBuiltIn(question, answer)).ms)),
);
console.log(`Loading: ${loading.ms.toFixed(0)} ms, ${(loading.rss / 1e6).toFixed(0)} MB resident`);
console.log(`An ordinary answer: ${ordinary.toFixed(1)} ms`);
console.log(`The worst hostile answer: ${worst.toFixed(0)} ms, or ${(worst / ordinary).toFixed(0)} ordinary ones`);
