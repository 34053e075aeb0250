import { existsSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { describe, it } from "vitest";

/** Public test data lies beside the checkout and is read in place. */
export const sharedPath = (path) => fileURLToPath(new URL(`../../../shared/${path}`, import.meta.url));
export const sharedText = (path) => readFileSync(sharedPath(path), "utf8");
export const sharedJson = (path) => JSON.parse(sharedText(path));

/** A suite that needs `../shared/<folder>`. Without it the suite is skipped with a reason, or fails in CI. */
export function describeShared(folder, name, suite) {
  if (existsSync(sharedPath(folder)) || process.env.CI) describe(name, suite);
  else it(name, ({ skip }) => skip(`../shared/${folder} is absent`));
}
