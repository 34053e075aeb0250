import { availableParallelism } from "node:os";
import { configDefaults, defineConfig } from "vitest/config";

/** What `npm run test:slow` runs instead of `npm test`. */
export const SLOW = ["test/{console,faults,fuzz}/**/*.test.ts", "test/**/*.slow.test.ts"];

/** Each worker loads the sources once, so more than a few cost more than they save. */
export const maxWorkers = Math.min(availableParallelism(), 4);

export const common = {
  // Loading the sources takes longer than most test files do, so the files in a worker share them.
  isolate: false,
  setupFiles: ["test/support/setup.ts"],
  testTimeout: 60_000,
  hookTimeout: 60_000,
};

export default defineConfig({
  test: { ...common, maxWorkers, include: ["test/**/*.test.ts"], exclude: [...configDefaults.exclude, ...SLOW] },
});
