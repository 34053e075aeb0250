import { strictest } from "../../policy/outcome.js";
import type { InputRecord } from "../../signals/input.js";
import { checkApproval } from "./approval.js";
import type { Check, CheckContext, CheckResult, CheckVerdict, Shared } from "./check.js";
import { checkCredential } from "./credential.js";
import { checkDelegation } from "./delegation.js";
import { type Resolved, resolveEscalation } from "./escalation.js";
import { checkGrant } from "./grant.js";
import { checkHistory } from "./history.js";
import { checkLastAttempt } from "./last-attempt.js";
import { checkLedger } from "./ledger.js";
import { checkPolicy } from "./policy.js";
import { checkRules } from "./rules.js";
import { checkSuspension } from "./suspension.js";

/** Every check runs, so that the record is whole. Of two verdicts that are equally strict, the earlier is given. */
const CHECKS: Check[] = [
  checkSuspension,
  checkGrant,
  checkCredential,
  checkDelegation,
  checkPolicy,
  checkApproval,
  checkLedger,
  checkLastAttempt,
  checkHistory,
  checkRules,
];

export interface Checked extends Resolved {
  inputs: InputRecord[];
  detail: NonNullable<CheckResult["detail"]>;
}

export async function runChecks(context: CheckContext): Promise<Checked> {
  const results: CheckResult[] = [];
  const shared: Shared = {};
  for (const check of CHECKS) {
    const result = await check(context, shared);
    Object.assign(shared, result.shared);
    results.push(result);
  }
  const verdicts = results.flatMap(({ verdict }) => verdict ?? []);
  const refusal = refusalAmong(verdicts);
  return {
    inputs: results.flatMap(({ inputs }) => inputs),
    detail: Object.assign({}, ...results.map(({ detail }) => detail)),
    ...(refusal ? { verdict: refusal } : await resolveEscalation(context, verdicts, shared)),
  };
}

/** DENY or DEGRADE, which no approval overrides. A final one comes first, since asking again could not change it. */
function refusalAmong(verdicts: CheckVerdict[]): CheckVerdict | undefined {
  const outcome = strictest(verdicts.map(({ outcome }) => outcome));
  if (outcome !== "DENY" && outcome !== "DEGRADE") return undefined;
  const refusals = verdicts.filter((verdict) => verdict.outcome === outcome);
  return refusals.find(({ retryable }) => !retryable) ?? refusals[0];
}
