import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { cli } from "./cli.js";
import { scratch } from "./scratch.js";

/** Runs `audit` on a home as its operator would, against a checkpoint saved earlier if one is given. */
export async function expectCleanAudit({ home }, checkpoint) {
  const saved = join(scratch(), "checkpoint");
  if (checkpoint) writeFileSync(saved, checkpoint);
  const { status, stdout, stderr } = await cli(["audit", "--home", home, ...(checkpoint ? ["--since", saved] : [])]);
  expect(status, stdout + stderr).toBe(0);
}
