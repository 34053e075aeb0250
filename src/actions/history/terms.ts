import { sha256Hex } from "../../crypto/sha256.js";
import type { HistoryTerm } from "../../ledger/details.js";
import type { CountedAction, Total } from "../../policy/history.js";
import type { DecisionRow, HistoryTermRow, ReportRow, TermState } from "../../store/schema.js";
import { resultsOf } from "../reported-results.js";
import type { Series } from "./series.js";

/** Every term stores two digests, so they are cut to 128 bits. */
const DIGEST_LENGTH = 32;

export const storedIdOf = ({ id }: Total): string => id.slice(0, DIGEST_LENGTH);

/** The series that an action belongs to; undefined when it lacks a `per` value. */
export function seriesOf(total: Total, action: CountedAction): Series | undefined {
  const group = total.groupOf(action);
  if (group === undefined) return undefined;
  return { total: storedIdOf(total), group_key: sha256Hex(group).slice(0, DIGEST_LENGTH) };
}

/** What an action adds to each of these totals, if it is allowed. */
export function termsOf(totals: Iterable<Total>, action: CountedAction): HistoryTerm[] {
  return [...totals].flatMap((total) => {
    const amount = total.termOf(action);
    const series = amount === undefined ? undefined : seriesOf(total, action);
    return amount !== undefined && series ? [{ amount, counting: total.counting, ...series }] : [];
  });
}

/** Whether an allowed action counts, from what has happened to it since. */
export function stateOf(
  { counting }: Pick<HistoryTermRow, "counting">,
  { costly, redeemer }: Pick<DecisionRow, "costly" | "redeemer">,
  reports: ReportRow[],
): TermState {
  const { effect } = resultsOf(reports);
  if (counting === "succeeded") return effect === "succeeded" ? "counted" : "excluded";
  if (effect === "failed") return "excluded";
  return costly && redeemer === null ? "reserved" : "counted";
}
