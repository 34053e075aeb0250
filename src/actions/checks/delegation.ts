import { type Check, denyFor } from "./check.js";

/** Every link of the agent's delegation is in force, and the chain is no longer than the current policy allows. */
export const checkDelegation: Check = ({ agent: { delegation, chain }, held }) => {
  const isTooDeep = held !== undefined && chain.length > held.policy.delegationDepth;
  return {
    inputs: delegation.inputs,
    verdict: denyFor(delegation.problem ?? (isTooDeep ? "delegationTooDeep" : undefined)),
  };
};
