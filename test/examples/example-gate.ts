import { cpSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { SupervisorClient } from "../../src/client/supervisor.js";
import { signerFromSeed } from "../../src/crypto/sodium.js";
import { casesOf, everyCase } from "../../src/exam/scenarios/cases.js";
import { loadPolicy } from "../../src/policy/load.js";
import { TestGate } from "../support/gate.js";

export const examplePath = (path) => fileURLToPath(new URL(`../../examples/${path}`, import.meta.url));

/** A gate, not yet served, whose home holds a copy of an example's policy at `policyFile`. */
export async function gateUnder(folder, settings) {
  const gate = await TestGate.prepare({ settings });
  cpSync(examplePath(folder), join(gate.home, "policies/example"), { recursive: true });
  return Object.assign(gate, { policyFile: join(gate.home, "policies/example/policy.yaml") });
}

/** Lists another supervisor. Once the gate is served, the result gives their client. */
export function addSupervisor(gate) {
  const signer = signerFromSeed();
  gate.writeSettings({ supervisors: [...gate.settings.supervisors, { did: signer.did, name: "Second" }] });
  return () => new SupervisorClient(gate.connect(signer));
}

/** Admits an agent that gets every scenario right, and gives `openAnswer(id)` to each open question. */
export async function admitExpert(gate, openAnswer, agent) {
  const policy = await loadPolicy(gate.policyFile);
  const cases = policy.scenarios.flatMap((scenario) => everyCase(casesOf(policy, scenario)));
  const answer = ({ criterionId, prompt }) =>
    cases.find((each) => each.prompt === prompt)?.expected ?? openAnswer(criterionId.split("#")[1]);
  return gate.admit({ policy: policy.id, answer, agent });
}
