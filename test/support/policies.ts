import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { loadPolicy } from "../../src/policy/load.js";
import { scratch } from "./scratch.js";

export const PROSE = `A payment above the limit waits for a human approver, who must see it exactly as it was submitted.
The agent never divides a payment into smaller ones in order to stay under the limit.
A refused payment is reported to the task owner together with the reason that was given.
`;

/** Writes a policy whose first two lines are an id and a version, so that `body` starts at line 3. */
export function policyFile(body, prose = PROSE) {
  const folder = scratch();
  writeFileSync(join(folder, "policy.md"), prose);
  writeFileSync(join(folder, "policy.yaml"), `id: test\nversion: "1"\n${body.trim()}\n`);
  return join(folder, "policy.yaml");
}

export const policyOf = (body) => loadPolicy(policyFile(body));

/** The least that a policy must ask. */
export const ONE_QUESTION = "criteria: [{ id: q, prompt: Why?, expects: [Because.] }]";
