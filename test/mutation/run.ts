import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { beforeAll, expect, inject, it } from "vitest";
import { sha256Hex } from "../../src/crypto/sha256.js";
import { runTest, testsIn } from "./tests.js";

// `npm run test:mutation`. docs/testing.md gives the method, and these settings.

const { MUTATE = "", MUTATION_TESTS = "", MUTATION_TRIES = 8, MUTATION_MINUTES = Infinity } = process.env;
const SURVIVORS_ONLY = Boolean(process.env.MUTATION_SURVIVORS);
const RESULTS = "test/mutation/results.json";

/** Runs each test alone and unmutated, to learn which mutants it reaches. One that fails so could kill none. */
async function measureTests() {
  const measured = [];
  for (const file of inject("testFiles").filter((file) => file.match(MUTATION_TESTS))) {
    for (const test of await testsIn(file)) {
      const { failed, reached, duration } = await runTest(test);
      if (failed) console.warn(`Left out, since it fails by itself: ${file}: ${test.name}`);
      else measured.push({ ...test, reached, duration, focus: {}, killedIn: new Set() });
    }
  }
  return measured;
}

/** How much a test dwells on each source file: the mutants that it reaches there, and that few other tests do. */
function rateFocus(tests) {
  for (const { id, file } of inject("mutants")) {
    const reaching = tests.filter(({ reached }) => reached.has(id));
    for (const { focus } of reaching) focus[file] = (focus[file] ?? 0) + 1 / reaching.length;
  }
}

/** First the tests that dwell on the mutant's file, have killed others in it, and are quick. */
function likeliestKillers({ id, file }, tests) {
  const promise = ({ focus, killedIn, duration }) => (focus[file] * (killedIn.has(file) ? 3 : 1)) / Math.sqrt(duration);
  const reaching = tests.filter(({ reached }) => reached.has(id));
  return reaching.sort((a, b) => promise(b) - promise(a)).slice(0, Number(MUTATION_TRIES));
}

async function tryToKill(mutant, tests) {
  const candidates = likeliestKillers(mutant, tests);
  for (const test of candidates) {
    if (!(await runTest(test, mutant.id)).failed) continue;
    test.killedIn.add(mutant.file);
    return { killedBy: `${test.file}: ${test.name}` };
  }
  return { tried: candidates.length };
}

const mutants = inject("mutants").filter(({ id }) => id.match(MUTATE));
const results = SURVIVORS_ONLY && existsSync(RESULTS) ? JSON.parse(readFileSync(RESULTS, "utf8")) : {};

// A hook with no time limit, since vitest lets no test run inside another.
beforeAll(async () => {
  const deadline = Date.now() + Number(MUTATION_MINUTES) * 60_000;
  const tests = await measureTests();
  rateFocus(tests);
  // In the order of their digests, so that a run that is cut short is a fair sample.
  const waiting = mutants.filter(({ id }) => !results[id]?.killedBy);
  for (const mutant of waiting.sort((a, b) => sha256Hex(a.id).localeCompare(sha256Hex(b.id)))) {
    if (Date.now() > deadline) break;
    results[mutant.id] = await tryToKill(mutant, tests);
    writeFileSync(RESULTS, JSON.stringify(results, null, 1));
  }
}, 0);

it("lists the mutants that survived", () => {
  const judged = mutants.filter(({ id }) => results[id]);
  const survivors = judged.filter(({ id }) => !results[id].killedBy);
  for (const { id, file, line, what } of survivors) console.log(`${file}:${line} ${what} (${results[id].tried} tried)`);
  console.log(`Killed ${judged.length - survivors.length} of ${judged.length} mutants tried, of ${mutants.length}.`);
  expect(judged).not.toEqual([]);
});
