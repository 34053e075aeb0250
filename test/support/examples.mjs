import { existsSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

/** The folders under examples/ that hold a policy. */
export const EXAMPLES = [
  "policies/deployment-rules",
  "policies/payments-operations",
  "policies/airline",
  "policies/coding-agent",
  "payments-service/policy",
];

export const examplePath = (path) => fileURLToPath(new URL(`../../examples/${path}`, import.meta.url));

/** An example's scripted candidate, with the labelled answers to its open questions, if it has any. */
export async function readCandidate(folder) {
  const answers = examplePath(`${folder}/answers.jsonl`);
  const lines = existsSync(answers) ? readFileSync(answers, "utf8").trim().split("\n") : [];
  return { ...(await import(examplePath(`${folder}/candidate.mjs`))), labelled: lines.map((line) => JSON.parse(line)) };
}
