import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pino } from "pino";
import { SupervisorClient } from "../../client/supervisor.js";
import { signerFromSeed } from "../../crypto/sodium.js";
import type { PolicyFile } from "../../gate/policies.js";
import { compilePolicy } from "../../policy/policy.js";
import { pathsOf, readPolicyFile } from "../../server/home.js";
import { type RunningGate, startGate } from "../../server/start.js";
import type { ApplicationView } from "../../views/application.js";
import type { Model } from "./model.js";
import { type Sitting, type SittingOptions, sitExam } from "./sitting.js";

export interface Run extends Sitting {
  /** As a supervisor sees it, if the model applied. */
  application?: ApplicationView | undefined;
}

/** Has a model sit a policy's exam again and again, each time as a new agent, at a gate that is then thrown away. */
export async function* rehearse(
  model: Model,
  policyPath: string,
  runs: number,
  options: Omit<SittingOptions, "policy">,
): AsyncGenerator<Run> {
  const file = await readPolicyFile(policyPath);
  const signer = signerFromSeed();
  const home = await mkdtemp(join(tmpdir(), "admission-gate-rehearsal-"));
  let running: RunningGate | undefined;
  try {
    running = await serveDraft(home, file, signer.did);
    const { url } = running;
    const supervisor = new SupervisorClient({ url, signer });
    for (let run = 0; run < runs; run++) {
      const sitting = await sitExam(model, { url, signer: signerFromSeed() }, { ...options, policy: file.policy.id });
      const id = sitting.applicationId;
      yield { ...sitting, application: id === undefined ? undefined : await supervisor.application(id) };
    }
  } finally {
    await running?.close();
    await rm(home, { recursive: true, force: true });
  }
}

/** The policy is served without its `requires`, since nobody vouches for a rehearsal's keys. */
async function serveDraft(home: string, file: PolicyFile, supervisor: string): Promise<RunningGate> {
  const { settings, policies } = pathsOf(home);
  await mkdir(policies);
  await writeFile(settings, JSON.stringify({ supervisors: [{ did: supervisor }], rateLimit: false }));
  const running = await startGate({ home, port: 0, log: pino({ level: "silent" }) });
  const draft = [{ ...file, policy: compilePolicy({ ...file.policy.definition, requires: [] }) }];
  await running.gate.policies.publish(running.gate.ledger, draft);
  running.gate.policies.serve(draft);
  return running;
}
