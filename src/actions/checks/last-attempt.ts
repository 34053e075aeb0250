import { digest } from "../../crypto/digest.js";
import { readParams } from "../../policy/rules.js";
import type { Action } from "../../protocol/payloads.js";
import { notEstablished, notRequired, observed } from "../../signals/input.js";
import type { UnsettledRow } from "../../store/schema.js";
import { unknownOutcome } from "../escalations.js";
import type { Check, CheckContext, CheckResult } from "./check.js";

const NAME = "last-attempt";

/** No earlier attempt at this costly action is still running, or ended in a way that nobody knows. */
export const checkLastAttempt: Check = async (context) => {
  const { sql, query, held, costly, now } = context;
  if (!costly) return { inputs: [notRequired(NAME)] };
  const keys = holdKeysOf(context, query.action, query.actionDigest);
  const besidesDigest = keys.filter((key) => key !== query.actionDigest);
  const detail = { holdKeys: besidesDigest.length > 0 ? besidesDigest : undefined };
  if (held?.policy.operation(query.action.operation).idempotent) return { inputs: [notRequired(NAME)], detail };

  // An attempt that named no resource may have been at this one.
  const { resource, ...unspecific } = query.action;
  const holds: UnsettledRow[] = [];
  for (const hold_key of resource ? [...keys, ...holdKeysOf(context, unspecific)] : keys)
    holds.push(...(await sql.list("unsettled", { hold_key, latest: 1 })));
  return { detail, ...resultFor(holds, now) };
};

/** An attempt is stored and looked up under each of these, so two that share any one are the same action. */
function holdKeysOf({ agent, held }: CheckContext, action: Action, actionDigest = digest(action)): string[] {
  const byRoot = { ...action, agent: agent.authority?.principal ?? action.agent };
  const read = held && readParams(held.policy, action.operation, action.params);
  const params = read && "params" in read ? read.params : (action.params ?? {});
  const resource = action.resource && { ...action.resource, properties: unlessEmpty(action.resource.properties) };
  const keys = [
    // As sent: it follows a key from one delegation or credential to another.
    actionDigest,
    // As the root agent would have sent it: it covers all delegates, under any version of the policy.
    agent.chain.length > 0 ? digest(byRoot) : actionDigest,
    // With defaults filled in and paths normalised: it covers other spellings.
    digest({ ...byRoot, resource, params: unlessEmpty(params) }),
  ];
  return [...new Set(keys)];
}

const unlessEmpty = (members: object = {}): object | undefined =>
  Object.keys(members).length > 0 ? members : undefined;

function resultFor(holds: UnsettledRow[], now: number): CheckResult {
  const found = { source: "ledger", now };
  const running = holds.find(({ report_by }) => now < (report_by ?? 0));
  if (running) {
    return {
      inputs: [observed(NAME, { satisfies: false, reason: "in-progress", value: running.decision_id, ...found })],
      verdict: { outcome: "DENY", reason: "attemptInProgress", retryable: true },
    };
  }
  const ids = [...new Set(holds.map(({ decision_id }) => decision_id))];
  if (!ids[0]) return { inputs: [observed(NAME, { satisfies: true, reason: "none-unsettled", ...found })] };
  const needs = { rules: [], unknowns: ids.map(unknownOutcome), approvals: 1 };
  return {
    inputs: [notEstablished(NAME, { source: ids[0], reason: "outcome-unknown" })],
    verdict: { outcome: "ESCALATE", reason: "outcomeUnknown", needs },
  };
}
