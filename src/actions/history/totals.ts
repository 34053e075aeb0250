import type { CountedAction, Total } from "../../policy/history.js";
import type { Policy } from "../../policy/policy.js";
import type { Sql } from "../../store/sql.js";
import { readSeries } from "./series.js";
import { seriesOf } from "./terms.js";

/**
 * The totals that an action's rules read, as decimal text, less those for which it lacks a `per` value.
 * `before` leaves out the action that was allowed at that position, and those after it.
 */
export async function readTotals(
  sql: Sql,
  policy: Policy,
  action: CountedAction,
  before?: number,
): Promise<Map<string, string>> {
  const { operation, now } = action;
  const totals = new Map<string, string>();
  for (const name of policy.operation(operation).history) {
    const total = policy.history.get(name) as Total;
    const series = seriesOf(total, action);
    if (series) totals.set(name, await readSeries(sql, series, { from: total.windowStart(now), now, before }));
  }
  return totals;
}
