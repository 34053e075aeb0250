import { notRequired, observed } from "../../signals/input.js";
import { keysInChain } from "../../standing/agent-authority.js";
import { findSuspension } from "../../standing/suspensions.js";
import { type Check, denyFor } from "./check.js";

/** Neither the policy nor any key in the agent's chain is suspended. */
export const checkSuspension: Check = async ({ sql, now, query, agent: { policyId, chain } }) => {
  if (policyId === undefined) return { inputs: [notRequired("suspension")] };
  const suspension = await findSuspension(sql, policyId, keysInChain(query.agent, chain));
  const input = observed("suspension", {
    source: "ledger",
    now,
    satisfies: !suspension,
    reason: suspension ? "suspended" : "none",
    value: suspension && (suspension.agent || policyId),
  });
  return { inputs: [input], verdict: denyFor(suspension && "suspended") };
};
