import type { CountedAction, Total } from "../../policy/history.js";
import { type InputRecord, notEstablished, observed } from "../../signals/input.js";
import { readSeries } from "../history/series.js";
import { seriesOf, termsOf } from "../history/terms.js";
import type { Check } from "./check.js";

/** Reads the running totals that the rules need, and works out what this action would add to each. It refuses nothing. */
export const checkHistory: Check = async ({ sql, now, query, agent: { authority }, held }) => {
  if (!held || !authority || held.policy.history.size === 0) return { inputs: [] };
  const { policy } = held;
  const { operation, target, params } = query.action;
  const { principal, tier } = authority;
  const action: CountedAction = { agent: principal, operation, target, params, tier, task: query.taskId, now };

  const totals = new Map<string, string>();
  const inputs: InputRecord[] = [];
  for (const name of policy.operation(operation).history) {
    const total = policy.history.get(name) as Total;
    const series = seriesOf(total, action);
    if (!series) {
      inputs.push(notEstablished(`history:${name}`, { source: "caller", reason: "per-value-missing" }));
      continue;
    }
    const before = query.redemption?.granted?.position;
    const value = await readSeries(sql, series, { from: total.windowStart(now), now, before });
    totals.set(name, value);
    inputs.push(observed(`history:${name}`, { source: "ledger", now, satisfies: true, reason: "summed", value }));
  }
  return {
    inputs,
    shared: { totals },
    detail: { terms: query.redemption ? undefined : termsOf(policy.history.values(), action) },
  };
};
