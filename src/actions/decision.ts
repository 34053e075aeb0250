import { SECOND } from "../crypto/time.js";
import type { Gate } from "../gate/gate.js";
import { evaluationFor, type Request } from "../gate/handler.js";
import { notify } from "../gate/outbox.js";
import type { DecisionDetail } from "../ledger/details.js";
import type { Transaction } from "../ledger/ledger.js";
import { isReversible } from "../policy/rules.js";
import { NS } from "../protocol/catalogue.js";
import type { Decision } from "../protocol/payloads.js";
import type { InputRecord } from "../signals/input.js";
import { type Evaluation, evaluationOf, forRelyingParty } from "../signals/record.js";
import { newId } from "../store/ids.js";
import { agentKeyInput } from "./agent-key.js";
import type { CheckContext, CheckVerdict, SignalReadings } from "./checks/check.js";
import { type Checked, runChecks } from "./checks/index.js";
import { requireSameTerms } from "./operation-terms.js";
import { type ActionQuery, authorityFor, refuseOwnRedemption } from "./query.js";

/**
 * Decides an action and records why. `decide`, `redeem` and `authorize` differ only in their query.
 * A caller that signed no request passes, in its place, the `key` input that says how it was authenticated.
 */
export async function makeDecision(
  transaction: Transaction,
  gate: Gate,
  request: Request | InputRecord,
  query: ActionQuery,
  readings?: SignalReadings,
): Promise<Decision> {
  const { sql, now, fault } = transaction;
  const agent = await authorityFor(sql, gate, query, now);
  const held = agent.policyId === undefined ? undefined : await gate.policies.current(sql, agent.policyId);
  const costly = !held || !isReversible(held.policy, query.action.operation);
  const context = { sql, now, fault, gate, query, agent, held, costly, readings };
  const checked = await runChecks(context);
  requireSameTerms(context, checked);
  if (query.agentSigned) checked.inputs.unshift(agentKeyInput(query.agent, now));

  const evaluation =
    "sender" in request
      ? evaluationFor(request, gate, now, checked.inputs)
      : evaluationOf(gate.did, now, [request, ...checked.inputs]);
  const decision = replyFor(context, checked, evaluation);
  // Anyone can make a key, so an agent that the gate has never dealt with must not make the ledger grow.
  if (agent.stranger) return decision;

  const { decisionId, actionDigest, outcome } = decision;
  // An id that the gate does not hold is the caller's own text, which has no place in a public entry.
  const policy = held?.ref.id ?? null;
  const redeems = query.redemption?.granted?.id;
  const redeemed = outcome === "ALLOW" && (query.redeemAtOnce === "always" || (query.redeemAtOnce && costly));
  if (redeemed) refuseOwnRedemption(query, agent);
  const { digest, entry } = await transaction.record(
    "actionDecided",
    {
      decisionId,
      agent: query.agent,
      policy,
      actionDigest,
      outcome,
      evaluation: decision.evaluation,
      redeems,
      redeemed: redeemed || undefined,
    },
    { evaluation, ...detailOf(context, checked, decisionId) },
  );
  if (checked.opens) {
    const { agent, operation, target } = query.action;
    const waiting = { id: decisionId, policy: policy ?? "", agent, operation, target };
    await notify(
      transaction,
      gate,
      { event: "escalationWaiting", ...waiting },
      { subject: decisionId, position: entry.index },
    );
  }
  return { evidenceDigest: digest, ...decision };
}

/** The caller learns that an evaluation was incomplete, but not why. */
export function disclosed({
  outcome,
  reason,
  incomplete,
  retryable = false,
  permit,
}: CheckVerdict): Pick<Decision, "outcome" | "reason" | "evaluation" | "retryable" | "permit"> {
  const isWithheld = incomplete && outcome !== "ALLOW" && reason !== "approvalPending";
  const evaluation = incomplete ? "incomplete" : "complete";
  return { outcome, reason: isWithheld ? "evaluationIncomplete" : reason, evaluation, retryable, permit };
}

/** A relying party also gets each input's state. */
function replyFor({ query, now }: CheckContext, { verdict, escalationId }: Checked, evaluation: Evaluation): Decision {
  // Supervisors know an escalation by the id of the decision that opened it.
  const joined = verdict.outcome === "ESCALATE" ? escalationId : undefined;
  const advice = { ...verdict.advice, escalationId: joined };
  const inputs = query.caller === query.agent ? undefined : forRelyingParty(evaluation);
  const ext = (inputs ?? advice.message ?? advice.detail ?? joined) ? { [NS]: { ...advice, ...inputs } } : undefined;
  return {
    decisionId: query.decisionId ?? newId("dec", now),
    actionDigest: query.actionDigest,
    ext,
    ...disclosed(verdict),
  };
}

function detailOf({ query, costly, now }: CheckContext, checked: Checked, decisionId: string): DecisionDetail {
  const { verdict, opens, escalationId } = checked;
  const { terms, ...fromChecks } = checked.detail;
  const isAllowed = verdict.outcome === "ALLOW";
  return {
    caller: query.caller,
    action: query.action,
    taskId: query.taskId,
    delegationId: query.delegation,
    costly,
    reason: verdict.reason,
    escalationId: opens ? decisionId : escalationId,
    escalation: opens,
    reportBy: isAllowed && query.reportWithin ? now + Math.ceil(query.reportWithin * SECOND) : undefined,
    terms: isAllowed ? terms : undefined,
    ...fromChecks,
  };
}
