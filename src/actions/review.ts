import { type Command, evaluationFor, requireSupervisor, supervisorInput } from "../gate/handler.js";
import { errorsOf } from "../protocol/errors.js";
import type { ReviewRequest } from "../protocol/payloads.js";
import type { EscalationRow } from "../store/schema.js";
import { APPROVAL_LIFETIME, findEscalation } from "./escalations.js";

const refusal = errorsOf<
  "unknownDecision" | "actionMismatch" | "supervisorIsAgent" | "alreadyReviewed" | "lapsed" | "notApproved"
>("action/review");

export const review: Command<"review"> = {
  prepare(request, gate) {
    const { sender: supervisor, payload } = request;
    requireSupervisor(gate, supervisor);
    return async (transaction) => {
      const { sql, now } = transaction;
      const escalation = await findEscalation(sql, payload.decisionId);
      if (!escalation) throw refusal("unknownDecision", "No escalation has that id.");
      requireSupervisor(gate, supervisor, escalation.policy_id);
      if (supervisor === escalation.agent) throw refusal("supervisorIsAgent", "Nobody reviews their own action.");
      refuseUnlessReviewable(escalation, payload, now);

      const { decision } = payload;
      const evaluation = evaluationFor(request, gate, now, [
        supervisorInput(gate, supervisor, escalation.policy_id, now),
      ]);
      const approvalLapsesAt = decision === "approve" ? now + APPROVAL_LIFETIME : undefined;
      const { digest } = await transaction.record(
        "actionReviewed",
        { decisionId: escalation.id, supervisor, decision },
        { approvalLapsesAt, evaluation },
      );
      return { decisionId: payload.decisionId, evidenceDigest: digest };
    };
  },
};

function refuseUnlessReviewable(
  { state, action_digest, lapses_at }: EscalationRow,
  { decision, actionDigest }: ReviewRequest,
  now: number,
): void {
  if (actionDigest !== action_digest)
    throw refusal("actionMismatch", "actionDigest is not that of the escalated action.");
  if (decision === "withdraw" && (state === "approved" || state === "spent")) return;
  if (decision === "withdraw" && state !== "withdrawn")
    throw refusal("notApproved", "There is no approval to withdraw.");
  if (state !== "waiting")
    throw refusal("alreadyReviewed", `This escalation is already ${state === "spent" ? "approved" : state}.`);
  if (now >= lapses_at) throw refusal("lapsed", "The escalation waited too long, and counts as denied.");
}
