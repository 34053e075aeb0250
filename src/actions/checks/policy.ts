import { policyInput } from "../../gate/handler.js";
import { notRequired, policyNotHeld } from "../../signals/input.js";
import { type Check, undecided } from "./check.js";

/** This gate holds the policy that the agent acts under. */
export const checkPolicy: Check = ({ agent: { policyId }, held, query, now }) => {
  if (held) return { inputs: [policyInput(held, now)] };
  if (policyId === undefined) return { inputs: [notRequired("policy")] };
  const input = policyNotHeld({ profile: policyId, component: query.action.operation });
  return { inputs: [input], verdict: undecided("policyNotHeld") };
};
