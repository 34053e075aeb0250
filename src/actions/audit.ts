import { digest } from "../crypto/digest.js";
import { type Cause, causedBy, type EntryAudits } from "../ledger/audit/causes.js";
import type { LedgerRecord } from "../ledger/details.js";
import type { Action } from "../protocol/payloads.js";
import { agentHasSigned, namesAgentKey } from "./agent-key.js";

/** A gateway holds a token instead of a key, so it signs no request. */
function cameWithBearerToken({ detail }: LedgerRecord): boolean {
  return detail.evaluation?.inputs.some(({ name, reason }) => name === "key" && reason === "bearer-token") ?? false;
}

function causesOfDecision(record: LedgerRecord<"actionDecided">): Cause[] {
  const { entry, detail } = record;
  const isForAction = ({ action }: { action: Action }): boolean =>
    action.agent === entry.agent && [action, detail.action].every((each) => digest(each) === entry.actionDigest);
  const redeem = causedBy("redeem", detail.caller, isForAction);
  const authorize = causedBy(
    "authorize",
    detail.caller,
    async (payload) =>
      isForAction(payload) &&
      (entry.outcome === "ALLOW") === (entry.redeemed === true) &&
      (!namesAgentKey(record) || (await agentHasSigned(payload, entry))),
  );
  if (entry.redeemed || namesAgentKey(record)) return entry.redeems ? [] : [authorize];
  return entry.redeems ? [redeem] : [causedBy("decide", detail.caller, isForAction), redeem, authorize];
}

export const actionAudits: EntryAudits<"actionDecided" | "actionReviewed" | "actionReported"> = {
  actionDecided: {
    oncePerRequest: true,
    needsNoRequest: cameWithBearerToken,
    causes: causesOfDecision,
    // An agent needs no role to ask for itself, so the check of roles would let this pass.
    problem: async ({ entry, detail }) =>
      entry.redeemed && detail.caller === entry.agent ? "its action is redeemed by its own agent" : undefined,
  },
  actionReviewed: {
    causes: ({ entry }) => [
      causedBy(
        "review",
        entry.supervisor,
        async ({ decisionId: id, actionDigest, decision }, state) =>
          decision === entry.decision &&
          (await state.find("decisions", { id, action_digest: actionDigest }))?.escalation_id === entry.decisionId,
      ),
    ],
  },
  actionReported: {
    needsNoRequest: cameWithBearerToken,
    causes: ({ entry }) => [
      causedBy(
        "report",
        entry.reporter,
        async ({ decisionId: id, stage, result, enforced }, state) =>
          (stage === entry.stage
            ? result === entry.result
            : enforced === true && entry.stage === "enforcement" && entry.result === "succeeded") &&
          (id === entry.decisionId || (await state.find("decisions", { id }))?.redeems === entry.decisionId),
      ),
    ],
  },
};
