import type { CountedAction } from "../../policy/history.js";
import { notEstablished, observed } from "../../signals/input.js";
import { termsOf } from "../history/terms.js";
import { readTotals } from "../history/totals.js";
import type { Check } from "./check.js";

/** Reads the running totals that the rules need, and works out what this action would add to each. It refuses nothing. */
export const checkHistory: Check = async ({ sql, now, query, agent: { authority }, held }) => {
  if (!held || !authority || held.policy.history.size === 0) return { inputs: [] };
  const { policy } = held;
  const { operation, target, resource, params } = query.action;
  const { principal, tier } = authority;
  const action: CountedAction = {
    agent: principal,
    operation,
    target,
    resource,
    params,
    tier,
    task: query.taskId,
    now,
  };

  const totals = await readTotals(sql, policy, action, query.redemption?.granted?.position);
  const inputs = policy.operation(operation).history.map((name) => {
    const value = totals.get(name);
    return value === undefined
      ? notEstablished(`history:${name}`, { source: "caller", reason: "per-value-missing" })
      : observed(`history:${name}`, { source: "ledger", now, satisfies: true, reason: "summed", value });
  });
  return {
    inputs,
    shared: { totals },
    detail: { terms: query.redemption ? undefined : termsOf(policy.history.values(), action) },
  };
};
