import { readSeries } from "../actions/history/series.js";
import { seriesOf } from "../actions/history/terms.js";
import { compileRule } from "../policy/operations.js";
import type { Policy } from "../policy/policy.js";
import type { StandingRow } from "../store/schema.js";
import type { TotalView } from "../views/ruling.js";
import { unlessDamaged } from "./damage.js";
import { viewTotal } from "./totals.js";
import type { Viewer } from "./viewer.js";

/** An agent's totals as they stand now. One that is kept by task, target or parameter has no single value, and is left out. */
export async function totalsOf(
  { sql, now }: Viewer,
  policy: Policy,
  { agent, tier }: StandingRow,
): Promise<TotalView[]> {
  const rules = policy.rules.map((rule) => compileRule(rule, new Map()));
  const views: TotalView[] = [];
  for (const total of policy.history.values()) {
    const series = seriesOf(total, { agent, tier, now, operation: "" });
    if (!series) continue;
    const soFar = await unlessDamaged(readSeries(sql, series, { from: total.windowStart(now), now }));
    views.push(viewTotal(policy, total.name, soFar, rules, new Map([["tier", tier]])));
  }
  return views;
}
