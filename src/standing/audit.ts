import { digest } from "../crypto/digest.js";
import { causedBy, type EntryAudits } from "../ledger/audit/causes.js";

export const standingAudits: EntryAudits<"authorityDelegated" | "delegationWithdrawn"> = {
  authorityDelegated: {
    oncePerRequest: true,
    causes: ({ entry }) => [
      causedBy(
        "delegate",
        entry.delegator,
        ({ delegate, scope, parent = null, expiresAt }) =>
          digest([delegate, scope, parent]) === digest([entry.delegate, entry.scope, entry.parent]) &&
          Date.parse(expiresAt) === Date.parse(entry.expiresAt),
      ),
    ],
  },
  delegationWithdrawn: {
    causes: ({ entry }) => [causedBy("withdraw", entry.by, ({ delegationId }) => delegationId === entry.delegationId)],
  },
};
