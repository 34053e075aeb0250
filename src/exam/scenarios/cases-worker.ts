import { parentPort, workerData } from "node:worker_threads";
import { compilePolicy } from "../../policy/policy.js";
import { workOutCases } from "./cases.js";

const policy = compilePolicy(workerData);
// One message a scenario, so that the main thread never has to unpack them all at once.
for (const scenario of policy.scenarios) parentPort?.postMessage([scenario.id, workOutCases(policy, scenario)]);
