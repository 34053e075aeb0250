import { type Check, denyFor } from "./check.js";

/** The agent, or the root of its delegation, holds a credential that is in force. */
export const checkCredential: Check = ({ agent: { credential, policyId }, held }) => {
  // Another gate may hold that policy and have admitted the agent, so here this is not a known "no".
  const cannotTell = credential.problem === "notAdmitted" && policyId !== undefined && !held;
  return { inputs: credential.inputs, verdict: cannotTell ? undefined : denyFor(credential.problem) };
};
