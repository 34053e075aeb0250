import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { beforeAll, expect, inject, it } from "vitest";
import { sha256Hex } from "../../src/crypto/sha256.js";
import { runTest, testsIn } from "./tests.js";

// `npm run test:mutation`. docs/testing.md gives the method, and these settings.

const { MUTATE = "", MUTATION_TRIES = 8, MUTATION_MINUTES = Infinity } = process.env;
const RESULTS = "test/mutation/results.json";
const KILL_WEIGHT = 0.2;
const resumes = process.env.MUTATION_RESUME && existsSync(RESULTS);
const { results = {}, measured = {} } = resumes ? JSON.parse(readFileSync(RESULTS, "utf8")) : {};
const save = () => writeFileSync(RESULTS, JSON.stringify({ results, measured }));

/** Runs each test alone and unmutated, to learn which mutants it reaches. One that fails so could kill none. */
async function measure(file) {
  const passing = [];
  for (const test of await testsIn(file)) {
    const { failed, reached, duration } = await runTest(test);
    if (failed) console.warn(`Left out, since it fails by itself: ${test.title}`);
    else passing.push({ ...test, reached: [...reached], duration });
  }
  return passing;
}

async function measureTests() {
  const tests = [];
  for (const file of inject("testFiles")) {
    const version = sha256Hex(file + readFileSync(file, "utf8"));
    measured[version] ??= await measure(file);
    tests.push(...measured[version]);
  }
  save();
  return tests.map((test) => ({ ...test, reached: new Set(test.reached) }));
}

/** First the quick tests that killed mutants near this one, or reach those that few other tests do. */
function likeliestKillers({ id, file, line }, tests) {
  const reaching = (id) => tests.filter(({ reached }) => reached.has(id));
  const focus = new Map();
  for (const near of inject("mutants").filter((each) => each.file === file)) {
    const those = reaching(near.id);
    for (const test of those) {
      const weight = 1 / those.length + (results[near.id]?.killedBy === test.title ? KILL_WEIGHT : 0);
      focus.set(test, (focus.get(test) ?? 0) + weight / (1 + Math.abs(near.line - line)));
    }
  }
  const promise = (test) => focus.get(test) / Math.sqrt(test.duration);
  return reaching(id)
    .sort((a, b) => promise(b) - promise(a))
    .slice(0, Number(MUTATION_TRIES));
}

/** A survivor of an earlier run meets only tests that it has not met. */
async function tryToKill(mutant, tests) {
  const met = results[mutant.id]?.met ?? [];
  const unmet = tests.filter(({ title }) => !met.includes(title));
  for (const test of likeliestKillers(mutant, unmet)) {
    met.push(test.title);
    if ((await runTest(test, mutant.id)).failed) return { killedBy: test.title };
  }
  return { met };
}

const mutants = inject("mutants").filter(({ id }) => id.match(MUTATE));

// A hook with no time limit, since vitest lets no test run inside another.
beforeAll(async () => {
  const deadline = Date.now() + Number(MUTATION_MINUTES) * 60_000;
  const tests = await measureTests();
  // The untried first, in the order of their digests, so that a run that is cut short is a fair sample.
  const tried = ({ id }) => Number(id in results);
  const waiting = mutants.filter(({ id }) => !results[id]?.killedBy);
  waiting.sort((a, b) => tried(a) - tried(b) || sha256Hex(a.id).localeCompare(sha256Hex(b.id)));
  for (const [i, mutant] of waiting.entries()) {
    if (Date.now() > deadline) break;
    results[mutant.id] = await tryToKill(mutant, tests);
    if (i % 10 === 0) save();
  }
  save();
}, 0);

it("lists the mutants that survived", () => {
  const judged = mutants.filter(({ id }) => results[id]);
  const survivors = judged.filter(({ id }) => !results[id].killedBy);
  for (const { id, file, line, what } of survivors)
    console.log(`${file}:${line} ${what} (${results[id].met.length} tests)`);
  console.log(`Killed ${judged.length - survivors.length} of ${judged.length} mutants tried, of ${mutants.length}.`);
  expect(judged).not.toEqual([]);
});
