import type { Gate } from "../gate/gate.js";
import { evaluationFor, type Request } from "../gate/handler.js";
import { notifySupervisors } from "../gate/outbox.js";
import type { Transaction } from "../ledger/ledger.js";
import { NS } from "../protocol/catalogue.js";
import type { Decision } from "../protocol/payloads.js";
import type { InputRecord } from "../signals/input.js";
import { evaluationOf, forRelyingParty } from "../signals/record.js";
import { newId } from "../store/ids.js";
import { ESCALATION_LIFETIME, hasRoomToEscalate } from "./escalations.js";
import { inquire, type Question } from "./findings.js";
import { disclosed, judgeAction, QUEUE_FULL } from "./judgement.js";
import type { Readings } from "./ruling.js";

/**
 * Decides an action and records why. `decide` and `redeem` differ only in the question that they bring.
 * A caller that signed no request brings, in its place, the `key` input that says how it was authenticated.
 */
export async function makeDecision(
  transaction: Transaction,
  gate: Gate,
  request: Request | InputRecord,
  question: Question,
  readings?: Readings,
): Promise<Decision> {
  const { sql, now } = transaction;
  const { agent, caller, action, actionDigest } = question;
  const inquiry = await inquire(transaction, gate, question, readings);
  const judged = judgeAction(inquiry);
  const principal = inquiry.holding.authority?.principal ?? agent;
  const judgement = judged.unknowns && !(await hasRoomToEscalate(sql, principal, now)) ? QUEUE_FULL : judged;

  const decisionId = newId("dec", now);
  const evaluation =
    "sender" in request
      ? evaluationFor(request, gate, now, inquiry.inputs)
      : evaluationOf(gate.did, now, [request, ...inquiry.inputs]);
  const decision = { decisionId, actionDigest, ...disclosed(judgement) };
  const inputs = caller !== agent || question.redemption ? forRelyingParty(evaluation) : undefined;
  // A bad parameter is the caller's own mistake, so naming it gives nothing away.
  const detail = judgement.reason === "invalidParams" ? inquiry.rules?.ruling.detail : undefined;
  if (inputs || detail) Object.assign(decision, { ext: { [NS]: { detail, ...inputs } } });
  // Anyone can make a key, so an agent that the gate has never dealt with must not make the ledger grow.
  if (!inquiry.holding.authority && inquiry.holding.stranger) return decision;

  const { outcome, reason, unknowns } = judgement;
  // An id that the gate does not hold is the caller's own text, which has no place in a public entry.
  const policy = inquiry.unknown === "policyNotHeld" ? null : (inquiry.holding.policyId ?? null);
  const { digest, entry } = await transaction.record(
    "actionDecided",
    {
      decisionId,
      agent,
      policy,
      actionDigest,
      outcome,
      evaluation: decision.evaluation,
      redeems: question.redemption?.decisionId,
    },
    {
      caller,
      action,
      reason,
      evaluation,
      costly: inquiry.costly,
      delegationId: question.delegation,
      ruling: inquiry.rules?.ruling,
      policyVersion: inquiry.rules?.policy.version,
      escalationId: unknowns ? decisionId : judgement.escalationId,
      escalation: unknowns && { principal, lapsesAt: now + ESCALATION_LIFETIME, unknowns },
    },
  );
  if (unknowns)
    await notifySupervisors(
      transaction,
      gate,
      { event: "escalationWaiting", id: decisionId, policy: policy ?? "" },
      entry.index,
    );
  return { evidenceDigest: digest, ...decision };
}
