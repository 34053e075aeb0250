import { type Command, evaluationFor, requireKnownCaller } from "../gate/handler.js";
import { findParty } from "../gate/settings.js";
import { errorsOf, permissionDenied } from "../protocol/errors.js";
import { observed } from "../signals/input.js";

const refusal = errorsOf<"unknownDelegation">("authority/withdraw");

export const withdraw: Command<"withdraw"> = {
  prepare(request, gate) {
    const {
      sender: by,
      payload: { delegationId },
    } = request;
    return async (transaction) => {
      const { sql, now } = transaction;
      const delegation = await sql.find("delegations", { id: delegationId });
      if (!delegation) await requireKnownCaller(sql, gate, by);
      if (!delegation) throw refusal("unknownDelegation", "No delegation has that id.");
      const isDelegator = by === delegation.delegator;
      if (!isDelegator && !findParty(gate.settings.supervisors, by, delegation.policy_id)) {
        throw permissionDenied("Only the delegator or a supervisor of the policy may withdraw it.");
      }
      if (delegation.withdrawn_entry) return { delegationId, evidenceDigest: delegation.withdrawn_entry };

      const right = observed("delegation", {
        source: "ledger",
        now,
        satisfies: true,
        reason: isDelegator ? "delegator" : "supervisor",
      });
      const evaluation = evaluationFor(request, gate, now, [right]);
      const { digest } = await transaction.record("delegationWithdrawn", { delegationId, by }, { evaluation });
      return { delegationId, evidenceDigest: digest };
    };
  },
};
