import { digest } from "../../crypto/digest.js";
import { readParams } from "../../policy/rules.js";
import { notEstablished, notRequired, observed } from "../../signals/input.js";
import type { UnsettledRow } from "../../store/schema.js";
import { unknownOutcome } from "../escalations.js";
import type { Check, CheckContext, CheckResult } from "./check.js";

const NAME = "last-attempt";

/** No earlier attempt at this costly action is still running, or ended in a way that nobody knows. */
export const checkLastAttempt: Check = async (context) => {
  const { sql, query, held, costly, now } = context;
  if (!costly) return { inputs: [notRequired(NAME)] };
  const keys = holdKeysOf(context);
  const detail = { holdKey: keys[0] === query.actionDigest ? undefined : keys[0] };
  if (held?.policy.operation(query.action.operation).idempotent) return { inputs: [notRequired(NAME)], detail };

  const unsettled: UnsettledRow[] = [];
  for (const hold_key of keys) unsettled.push(...(await sql.list("unsettled", { hold_key, latest: 1 })));
  return { detail, ...resultFor(unsettled, now) };
};

/**
 * The first key is the action as its root agent would have sent it, with defaults filled in and paths normalised.
 * The others find holds that were stored under the action as it was sent.
 */
function holdKeysOf({ query: { action, actionDigest }, agent, held }: CheckContext): string[] {
  const asRoot = { ...action, agent: agent.authority?.principal ?? action.agent };
  const read = held && readParams(held.policy, action.operation, action.params);
  const params = read && "params" in read ? read.params : (action.params ?? {});
  const normalised = digest({ ...asRoot, params: Object.keys(params).length > 0 ? params : undefined });
  return [...new Set([normalised, agent.chain.length > 0 ? digest(asRoot) : actionDigest, actionDigest])];
}

function resultFor(unsettled: UnsettledRow[], now: number): CheckResult {
  const found = { source: "ledger", now };
  const running = unsettled.find(({ report_by }) => now < (report_by ?? 0));
  if (running) {
    return {
      inputs: [observed(NAME, { satisfies: false, reason: "in-progress", value: running.decision_id, ...found })],
      verdict: { outcome: "DENY", reason: "attemptInProgress", retryable: true },
    };
  }
  const ids = unsettled.map(({ decision_id }) => decision_id);
  if (!ids[0]) return { inputs: [observed(NAME, { satisfies: true, reason: "none-unsettled", ...found })] };
  const needs = { rules: [], unknowns: ids.map(unknownOutcome), approvals: 1 };
  return {
    inputs: [notEstablished(NAME, { source: ids[0], reason: "outcome-unknown" })],
    verdict: { outcome: "ESCALATE", reason: "outcomeUnknown", needs },
  };
}
