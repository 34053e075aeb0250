import { digest } from "../crypto/digest.js";
import { causedBy, type EntryAudits } from "../ledger/audit/causes.js";
import type { LedgerRecord } from "../ledger/details.js";

/** A gateway holds a token instead of a key, so it signs no request. */
function cameWithBearerToken({ detail }: LedgerRecord): boolean {
  return detail.evaluation?.inputs.some(({ name, reason }) => name === "key" && reason === "bearer-token") ?? false;
}

export const actionAudits: EntryAudits<"actionDecided" | "actionReviewed" | "actionReported"> = {
  actionDecided: {
    oncePerRequest: true,
    needsNoRequest: cameWithBearerToken,
    causes: ({ entry, detail }) =>
      (entry.redeems ? (["redeem"] as const) : (["decide", "redeem"] as const)).map((task) =>
        causedBy(
          task,
          detail.caller,
          ({ action }) =>
            action.agent === entry.agent &&
            [action, detail.action].every((each) => digest(each) === entry.actionDigest),
        ),
      ),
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
        async ({ decisionId: id, stage, result }, state) =>
          stage === entry.stage &&
          result === entry.result &&
          (id === entry.decisionId || (await state.find("decisions", { id }))?.redeems === entry.decisionId),
      ),
    ],
  },
};
