import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterFile } from "./cleanup.js";

/** An empty folder that is removed when the test file ends. */
export function scratch() {
  const folder = mkdtempSync(join(tmpdir(), "admission-gate-test-"));
  afterFile(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}
