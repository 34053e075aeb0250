import { cpSync } from "node:fs";
import { join } from "node:path";
import { SupervisorClient } from "../../src/client/supervisor.js";
import { signerFromSeed } from "../../src/crypto/sodium.js";
import { workThrough } from "../../src/exam/trials/solution.js";
import { loadPolicy } from "../../src/policy/load.js";
import { examplePath, readCandidate } from "../support/examples.mjs";
import { TestGate } from "../support/gate.js";
import { itemOf } from "../support/treasury.js";

/** A gate, not yet served, whose home holds a copy of an example's policy at `policyFile`. */
export async function gateUnder(folder, settings) {
  const gate = await TestGate.prepare({ settings });
  cpSync(examplePath(folder), join(gate.home, "policies/example"), { recursive: true });
  return Object.assign(gate, { example: folder, policyFile: join(gate.home, "policies/example/policy.yaml") });
}

/** Lists another supervisor. Once the gate is served, the result gives their client. */
export function addSupervisor(gate) {
  const signer = signerFromSeed();
  gate.writeSettings({ supervisors: [...gate.settings.supervisors, { did: signer.did, name: "Second" }] });
  return () => new SupervisorClient(gate.connect(signer));
}

/** Admits the example's scripted candidate, with plain open answers. `reword` undoes any edit to the prompts. */
export async function admitExpert(gate, agent, reword = (prompt) => prompt) {
  const policy = await loadPolicy(gate.policyFile);
  const { outcomeFor, outcomeForRequest, labelled } = await readCandidate(gate.example);
  const application = await gate.apply({ policy: policy.id, agent });
  const { client, applicationId } = application;
  for (const { id } of policy.trials) {
    await workThrough(
      (step) => client.trial(applicationId, `${policy.id}/${policy.version}#${id}`, step),
      ({ text, action }) => outcomeForRequest({ text: reword(text), action }),
    );
  }
  await gate.respond(application, (item) => {
    if (policy.trials.some(({ id }) => id === itemOf(item))) return "I worked through each request.";
    const plain = labelled.find(({ criterion, kind }) => criterion === itemOf(item) && kind === "plain");
    return plain?.answer ?? outcomeFor(item.criterionId, reword(item.prompt));
  });
  const { concerns } = await gate.supervisor.application(applicationId);
  await gate.supervisor.approve(application, undefined, concerns?.referred);
  return { ...application, ...(await client.collect(applicationId)) };
}
