import { once } from "node:events";
import { Worker } from "node:worker_threads";
import { LRUCache } from "lru-cache";
import { digest } from "../../crypto/digest.js";
import type { Policy, PolicyDefinition } from "../../policy/policy.js";
import { type CaseBook, keepCases } from "./cases.js";
import { estimatedEvaluations } from "./explore.js";

/** A thread cannot run TypeScript, so it takes the built file wherever this module was loaded from. */
const WORKER = new URL("../../../dist/exam/scenarios/cases-worker.js", import.meta.url);

/** Up to here, working the cases out takes less time than starting a thread. */
const MAX_EVALUATIONS_IN_PLACE = 5000;

const prepared = new WeakSet<Policy>();

/** By digest, because a version is compiled once from its file and again from the ledger. */
const byDefinition = new LRUCache<string, Map<string, CaseBook>, PolicyDefinition>({
  max: 16,
  ignoreFetchAbort: true,
  fetchMethod: (_digest, _stale, { context }) => workOutInThread(context),
});

/** Works out a policy's cases off the main thread. Once it resolves, drawing an exam is quick. */
export async function prepareCases(policy: Policy): Promise<void> {
  if (prepared.has(policy)) return;
  const evaluations = policy.scenarios.reduce((sum, scenario) => sum + estimatedEvaluations(policy, scenario), 0);
  if (evaluations > MAX_EVALUATIONS_IN_PLACE) {
    keepCases(policy, await byDefinition.forceFetch(digest(policy.definition), { context: policy.definition }));
  }
  prepared.add(policy);
}

async function workOutInThread(definition: PolicyDefinition): Promise<Map<string, CaseBook>> {
  const books = new Map<string, CaseBook>();
  const worker = new Worker(WORKER, { workerData: definition, execArgv: [] });
  worker.on("message", ([id, book]: [string, CaseBook]) => books.set(id, book));
  // A gate that is stopping does not wait for it.
  worker.unref();
  await once(worker, "exit");
  return books;
}
