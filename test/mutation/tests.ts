import { resolve } from "node:path";
import { collectTests, startTests } from "@vitest/runner";
import { getTests } from "@vitest/runner/utils";
import { cleanUp } from "../support/cleanup.js";
import { MutantSwitch } from "./switch.js";

// Runs single tests inside this process. Starting vitest for each would cost ten times what the test does.

let imports = 0;

const runner = {
  config: {
    root: process.cwd(),
    setupFiles: [resolve("test/support/setup.ts")],
    sequence: { hooks: "stack", setupFiles: "list" },
    tags: [],
    testTimeout: 30_000,
    hookTimeout: 30_000,
  },
  // The query has the file evaluated again, while what it imports stays loaded.
  importFile: (path) => import(/* @vite-ignore */ `${path}?run=${imports++}`),
};

export async function testsIn(file) {
  globalThis.__mutant = new MutantSwitch();
  const [collected] = await collectTests([resolve(file)], runner);
  await cleanUp();
  if (collected.result?.errors) throw new Error(`${file} cannot be loaded: ${collected.result.errors[0].message}`);
  return getTests(collected).map(({ id, name }) => ({ file, id, title: `${file}: ${name}` }));
}

/** Runs one test, with its file's set-up, under the given mutant or none. */
export async function runTest({ file, id }, mutantId) {
  globalThis.__mutant = new MutantSwitch(mutantId);
  const { reached } = globalThis.__mutant;
  const since = performance.now();
  const [{ result }] = await startTests([{ filepath: resolve(file), testIds: [id] }], runner);
  // A file that fails while it loads runs no hooks.
  await Promise.allSettled([cleanUp()]);
  return { failed: result.state === "fail", reached, duration: performance.now() - since };
}
