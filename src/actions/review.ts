import type { Gate } from "../gate/gate.js";
import { type Command, evaluationFor, requireSupervisor, supervisorInput } from "../gate/handler.js";
import { findParty } from "../gate/settings.js";
import { NS } from "../protocol/catalogue.js";
import { errorsOf } from "../protocol/errors.js";
import { keysInChain } from "../standing/agent-authority.js";
import type { EscalationRow } from "../store/schema.js";
import { APPROVAL_LIFETIME, approversOf, DENIAL_LIFETIME, findEscalation, groundsOf } from "./escalations.js";

const refusal = errorsOf<
  "unknownDecision" | "actionMismatch" | "supervisorIsAgent" | "alreadyReviewed" | "lapsed" | "notApproved"
>("action/review");

export const review: Command<"review"> = {
  prepare(request, gate) {
    const { sender: supervisor, payload } = request;
    const { decisionId, decision } = payload;
    requireSupervisor(gate, supervisor);
    return async (transaction) => {
      const { sql, now } = transaction;
      const escalation = await findEscalation(sql, decisionId);
      if (!escalation) throw refusal("unknownDecision", "No escalation has that id.");
      requireSupervisor(gate, supervisor, escalation.policy_id);
      const { chain, inForce } = await groundsOf(sql, escalation, now);
      if (keysInChain(escalation.agent, chain).includes(supervisor))
        throw refusal("supervisorIsAgent", "Nobody reviews an action of their own or of their delegates.");
      if (payload.actionDigest !== escalation.action_digest)
        throw refusal("actionMismatch", "actionDigest is not that of the escalated action.");
      const approvers = await approversOf(sql, escalation);
      if (decision === "withdraw") checkWithdrawable(escalation, approvers);
      else checkWaiting(escalation, inForce, now);

      const stillNeeded = decision === "approve" ? neededAfter(supervisor, approvers, escalation, gate) : undefined;
      const { digest } = await transaction.record(
        "actionReviewed",
        { decisionId: escalation.id, supervisor, decision },
        {
          approvalLapsesAt: stillNeeded === 0 ? now + APPROVAL_LIFETIME : undefined,
          denialLapsesAt: decision === "deny" ? now + DENIAL_LIFETIME : undefined,
          evaluation: evaluationFor(request, gate, now, [supervisorInput(gate, supervisor, escalation.policy_id, now)]),
        },
      );
      return { decisionId, evidenceDigest: digest, ext: stillNeeded ? { [NS]: { stillNeeded } } : undefined };
    };
  },
};

function checkWithdrawable({ state }: EscalationRow, approvers: string[]): void {
  if (state === "withdrawn") throw refusal("alreadyReviewed", "This escalation is already withdrawn.");
  if (state === "denied" || approvers.length === 0) throw refusal("notApproved", "There is no approval to withdraw.");
}

function checkWaiting({ state, lapses_at }: EscalationRow, inForce: boolean, now: number): void {
  if (state !== "waiting" && state !== "cancelled")
    throw refusal("alreadyReviewed", `This escalation is already ${state === "spent" ? "approved" : state}.`);
  if (now >= lapses_at) throw refusal("lapsed", "The escalation waited too long, and counts as denied.");
  if (!inForce) throw refusal("lapsed", "The credential or delegation behind this action has ended.");
}

/** How many approvals are lacking once this supervisor's is added. That of someone since removed does not count. */
function neededAfter(supervisor: string, approvers: string[], escalation: EscalationRow, { settings }: Gate): number {
  if (approvers.includes(supervisor))
    throw refusal("alreadyReviewed", "You have approved this already. It waits for another supervisor.");
  const valid = approvers.filter((did) => findParty(settings.supervisors, did, escalation.policy_id));
  return Math.max(0, escalation.approvals - valid.length - 1);
}
