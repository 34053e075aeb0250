import { prepareCases } from "../exam/scenarios/prepare.js";
import type { PolicyFile } from "../gate/policies.js";
import { readPolicyFile, refuseTwins } from "./home.js";
import { logMisreadings } from "./log.js";
import type { OpenGate } from "./open-gate.js";

/** Publishes each policy by itself, so that a mistake in one holds up no other. False if any was refused. */
export async function reloadPolicies({ policies, ledger, log }: OpenGate, paths: string[]): Promise<boolean> {
  const refused: string[] = [];
  const refuse = (files: string[], { message }: Error): void => {
    refused.push(...files);
    log.error({ files, why: message }, "a policy was not reloaded: its folder goes on serving what it did");
  };

  const read: PolicyFile[] = [];
  for (const path of paths) {
    await readPolicyFile(path).then(
      (file) => read.push(file),
      (error) => refuse([path], error),
    );
  }
  logMisreadings(log, read);

  const published: PolicyFile[] = [];
  for (const id of new Set(read.map(({ policy }) => policy.id))) {
    const versions = read.filter(({ policy }) => policy.id === id);
    try {
      refuseTwins(versions);
      for (const { policy } of versions) await prepareCases(policy);
      await policies.publish(ledger, versions);
      published.push(...versions);
    } catch (error) {
      refuse(
        versions.map(({ at }) => at.file),
        error as Error,
      );
    }
  }
  policies.serve(published, refused);
  return refused.length === 0;
}
