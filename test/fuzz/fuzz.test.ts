import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { expect, it } from "vitest";

const SCRIPT = fileURLToPath(new URL("run.mjs", import.meta.url));

it("finds nothing in 10,000 mutated inputs", { timeout: 180_000 }, async () => {
  const { stdout } = await promisify(execFile)(process.execPath, [SCRIPT, "10000"]);

  const lines = stdout.trim().split("\n");
  expect(lines).toHaveLength(9);
  // A target that accepts nothing is not being reached.
  for (const line of lines) expect(line).toMatch(/ [1-9]\d* accepted, 0 findings$/);
});
