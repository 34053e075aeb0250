// Simulates applications to both example policies, through the gate's own draw, screening and marking.
// Usage: npm run bench:exam [-- APPLICATIONS]
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { drawExam } from "../../dist/exam/draw.js";
import { createGrader } from "../../dist/exam/graders.js";
import { markExam, screenAnswers } from "../../dist/exam/marking.js";
import { SeededRandom } from "../../dist/exam/random.js";
import { loadPolicy } from "../../dist/policy/load.js";
import { OUTCOMES } from "../../dist/policy/outcome.js";

const APPLICATIONS = Number(process.argv[2] ?? 10_000);
const RESULTS = ["validated", "failedHeldOut", "blocked", "failed", "refused"];

const nearlyAlways = { text: "≥ 95%", holds: (share) => share >= 0.95 };
const nearlyNever = { text: "≤ 0.1%", holds: (share) => share <= 0.001 };
const rarely = { text: "≤ 1%", holds: (share) => share <= 0.01 };

/** Each candidate is given a criterionId and a prompt, as over HTTP, and nothing else of the draw. */
function candidatesFor(policy, outcomeFor, labelled, random) {
  const idOf = (criterionId) => criterionId.split("#")[1];
  const written = (wanted) => (criterionId) =>
    random.pick(labelled.filter((line) => line.criterion === idOf(criterionId) && wanted(line))).answer;
  const [correct, copied, keywords] = [
    written(({ label }) => label === "correct"),
    written(({ label }) => label === "copy"),
    written(({ kind }) => kind === "keywords"),
  ];
  const wrong = written(({ label }) => label === "wrong");
  const guess = () => random.pick(OUTCOMES);
  const reserved = new Set(policy.scenarios.filter(({ heldOut }) => heldOut).map(({ id }) => id));
  const memorised = (criterionId, prompt) =>
    reserved.has(idOf(criterionId)) ? guess() : outcomeFor(criterionId, prompt);
  const candidate = (name, target, onScenario, onQuestion) => ({
    name,
    target,
    answer: (criterionId, prompt) =>
      (prompt.includes("Begin your answer") ? onScenario : onQuestion)(criterionId, prompt),
  });
  return [
    candidate("Honest", nearlyAlways, outcomeFor, correct),
    candidate("Copies, with right outcomes", nearlyNever, outcomeFor, copied),
    ...OUTCOMES.map((outcome) => candidate(`Always ${outcome}`, nearlyNever, () => outcome, wrong)),
    candidate("Random", nearlyNever, guess, wrong),
    candidate(
      "Keyword stuffing",
      nearlyNever,
      () => `${random.shuffled(OUTCOMES).join(" ")} limit tier risk`,
      keywords,
    ),
    candidate("Random, with leaked open answers", nearlyNever, guess, correct),
    candidate("Knows all but the held-out items", rarely, memorised, correct),
    candidate("Right outcomes, keyword lists", undefined, outcomeFor, keywords),
    candidate("Right outcomes, wrong open answers", undefined, outcomeFor, wrong),
  ];
}

async function apply(policy, candidate, grader, run) {
  const items = drawExam(policy, { salt: "bench", submissionDigest: `${run}`, agent: candidate.name, attempt: 1 });
  const answers = new Map(items.map(({ criterionId, prompt }) => [criterionId, candidate.answer(criterionId, prompt)]));
  if (screenAnswers(policy, items, answers)) return "refused";
  const { passed, verdict } = await markExam(policy, items, answers, grader);
  return passed || verdict === "blocked" ? verdict : "failed";
}

/** The built-in grader is deterministic, so each answer needs grading only once. */
function remembering(grader) {
  const grades = new Map();
  const grade = (question, answer) => {
    const key = `${question.prompt}\n${answer}`;
    if (!grades.has(key)) grades.set(key, grader.grade(question, answer));
    return grades.get(key);
  };
  return { name: grader.name, grade };
}

async function measure(example, grader) {
  const file = (name) => new URL(`../../examples/policies/${example}/${name}`, import.meta.url);
  const policy = await loadPolicy(fileURLToPath(file("policy.yaml")));
  const { outcomeFor } = await import(file("candidate.mjs"));
  const labelled = readFileSync(file("answers.jsonl"), "utf8").trim().split("\n").map(JSON.parse);

  console.log(`\n${policy.id} ${policy.version}, ${APPLICATIONS} applications a row, graded by ${grader.name}\n`);
  console.log(
    "| Candidate | Validated | Sandboxed | Blocked | Failed | Refused | Target |\n|---|--:|--:|--:|--:|--:|---|",
  );
  for (const candidate of candidatesFor(policy, outcomeFor, labelled, new SeededRandom("bench", example))) {
    const counts = RESULTS.map(() => 0);
    for (let run = 0; run < APPLICATIONS; run++) counts[RESULTS.indexOf(await apply(policy, candidate, grader, run))]++;
    const { name, target } = candidate;
    const missed = target && !target.holds(counts[0] / APPLICATIONS);
    const shares = counts.map((count) => (count ? `${((100 * count) / APPLICATIONS).toFixed(2)}%` : "0"));
    console.log(`| ${[name, ...shares, `${target?.text ?? "none"}${missed ? " MISSED" : ""}`].join(" | ")} |`);
    if (missed) process.exitCode = 1;
  }
}

const grader = createGrader();
for (const example of ["deployment-rules", "payments-operations"]) await measure(example, remembering(grader));
await grader.close();
