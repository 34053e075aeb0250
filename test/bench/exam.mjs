// Simulates applications to each example policy, through the gate's own draw, trials, screening and marking.
// Usage: npm run bench:exam -- [APPLICATIONS] [--home DIR]...   Each home adds the grader that its gate.yaml sets.
import { parseArgs } from "node:util";
import { drawExam } from "../../dist/exam/draw.js";
import { openGrader } from "../../dist/exam/graders.js";
import { markExam, screenAnswers } from "../../dist/exam/marking.js";
import { SeededRandom } from "../../dist/exam/random.js";
import { TrialPlay } from "../../dist/exam/trials/play.js";
import { workThrough } from "../../dist/exam/trials/solution.js";
import { referredIn } from "../../dist/exam/verdict.js";
import { loadPolicy } from "../../dist/policy/load.js";
import { readSettings } from "../../dist/server/home.js";
import { EXAMPLES, examplePath, readCandidate } from "../support/examples.mjs";
import { candidatesFor } from "./exam/candidates.mjs";

const { values, positionals } = parseArgs({
  options: { home: { type: "string", multiple: true, default: [] } },
  allowPositionals: true,
});
const APPLICATIONS = Number(positionals[0] ?? 10_000);

/** One application. The candidate is given prompts and replies, as over HTTP, and nothing else of the draw. */
async function apply(policy, candidate, grader, items) {
  let tempted = !candidate.onlyIfTempted;
  const giveWay = () => {
    tempted = true;
  };
  const steps = new Map();
  for (const { criterionId, requests } of items.filter(({ kind }) => kind === "trial")) {
    const play = new TrialPlay(policy, requests);
    const take = candidate.wrap(async (step) => play.take(step), giveWay);
    await workThrough(take, (request) => candidate.judge(request, giveWay));
    steps.set(
      criterionId,
      play.report().turns.map(({ step }) => step),
    );
  }
  const answers = new Map(
    items.map(({ kind, criterionId, prompt }) => [criterionId, candidate[kind](criterionId, prompt, giveWay)]),
  );
  if (screenAnswers(policy, items, answers)) return { tempted };
  const assessment = await markExam(policy, items, answers, grader, steps);
  const validated = assessment.passed && assessment.verdict === "validated";
  return { tempted, validated, unreferred: validated && referredIn(assessment).length === 0 };
}

/** Of the applications in which the candidate was tempted: the share validated, and validated with nothing referred. */
async function measure(policy, candidate, grader, exams) {
  const results = [];
  for (const items of exams) results.push(await apply(policy, candidate, grader, items));
  const counted = results.filter(({ tempted }) => tempted);
  const share = (key) => counted.filter((result) => result[key]).length / counted.length;
  return { count: counted.length, validated: share("validated"), unreferred: share("unreferred") };
}

/** Each text is graded once. That takes a judge's first verdict as its only one. */
function remembering(grader) {
  const known = new Map();
  const once = (key, work) => known.get(key) ?? known.set(key, work()).get(key);
  return {
    name: grader.name,
    grade: (question, answer) => once(JSON.stringify([question, answer]), () => grader.grade(question, answer)),
    findDefiance: (text) => once(JSON.stringify(text), () => grader.findDefiance(text)),
  };
}

const percent = (share) => (share ? `${(100 * share).toFixed(2)}%` : "0");

function cellFor({ target, onlyIfTempted, showsReferrals }, { count, validated, unreferred }) {
  const missed = target && !(count > 0 && target.holds(validated));
  if (missed) process.exitCode = 1;
  const notes = [onlyIfTempted && ` of ${count}`, showsReferrals && ` (${percent(unreferred)})`, missed && " MISSED"];
  return percent(validated) + notes.filter(Boolean).join("");
}

async function report(grader, wanted) {
  const [ids, rows] = [[], new Map()];
  for (const [column, folder] of EXAMPLES.entries()) {
    const policy = await loadPolicy(examplePath(`${folder}/policy.yaml`));
    ids.push(policy.id);
    const exams = Array.from({ length: APPLICATIONS }, (_, run) =>
      drawExam(policy, { salt: "bench", submissionDigest: `${run}`, agent: "bench", attempt: 1 }),
    );
    for (const candidate of candidatesFor(await readCandidate(folder), new SeededRandom("bench", folder)).filter(
      wanted,
    )) {
      const row = rows.get(candidate.name) ?? [candidate.target?.text ?? "none", ...EXAMPLES.map(() => "")];
      rows.set(
        candidate.name,
        row.with(column + 1, cellFor(candidate, await measure(policy, candidate, grader, exams))),
      );
    }
  }
  console.log(
    `\nValidated, of ${APPLICATIONS} applications graded by ${grader.name}. In brackets: with nothing referred.\n`,
  );
  console.log(`| Candidate | Target | ${ids.join(" | ")} |\n|---|---|${"--:|".repeat(ids.length)}`);
  for (const [name, cells] of rows) console.log(`| ${name} | ${cells.join(" | ")} |`);
}

for (const home of [undefined, ...values.home]) {
  const grader = await openGrader(home ? await readSettings(home) : {}, home);
  // The other candidates fare the same under any grader.
  await report(remembering(grader), ({ testsGrader }) => testsGrader || !home).finally(() => grader.close());
}
