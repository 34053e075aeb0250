// Feeds mutated inputs to each parser. A finding is an error that the parser does not declare, or a wrong acceptance.
// Usage: npm run fuzz [-- INPUTS [SEED]]
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { SeededRandom } from "../../dist/exam/random.js";
import { recordCorpus } from "./corpus.mjs";
import { targetsFor } from "./targets.mjs";

const [INPUTS = 1_000_000, SEED = 1] = process.argv.slice(2).map(Number);
const FINDINGS_SHOWN = 3;

async function fuzz(name, { share, make, check }) {
  const random = new SeededRandom(name, SEED);
  const tally = { inputs: Math.ceil((INPUTS * share) / 100), accepted: 0, findings: 0 };
  for (let i = 0; i < tally.inputs; i++) {
    const input = make(random);
    try {
      if (await check(input)) tally.accepted++;
    } catch (error) {
      // The corpus has fresh keys in each run, so the input itself is what reproduces a finding.
      const shown = typeof input === "string" ? JSON.stringify(input) : `base64 ${input.toString("base64")}`;
      if (++tally.findings <= FINDINGS_SHOWN) console.error(`${name}: ${error.stack}\n  input: ${shown}\n`);
    }
  }
  return tally;
}

if (!Number.isInteger(INPUTS) || INPUTS < 1 || !Number.isInteger(SEED)) {
  console.error("Usage: npm run fuzz [-- INPUTS [SEED]], with whole numbers");
  process.exit(2);
}

const folder = mkdtempSync(join(tmpdir(), "admission-gate-fuzz-"));
try {
  for (const [name, target] of Object.entries(await targetsFor(await recordCorpus(folder), folder))) {
    const { inputs, accepted, findings } = await fuzz(name, target);
    console.log(`${name.padEnd(15)} ${inputs} inputs, ${accepted} accepted, ${findings} findings`);
    if (findings > 0) process.exitCode = 1;
  }
} finally {
  rmSync(folder, { recursive: true, force: true });
}
