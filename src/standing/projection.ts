import type { Projections } from "../ledger/projection.js";

export const standingProjections: Projections<"authorityDelegated" | "delegationWithdrawn"> = {
  authorityDelegated: (sql, { entry }) =>
    sql.insert("delegations", {
      id: entry.delegationId,
      position: entry.index,
      policy_id: entry.policy,
      delegator: entry.delegator,
      delegate: entry.delegate,
      parent_id: entry.parent,
      credential_id: entry.credentialId,
      scope: JSON.stringify(entry.scope),
      expires_at: Date.parse(entry.expiresAt),
    }),

  delegationWithdrawn: (sql, { digest, entry }) =>
    sql.update("delegations", { id: entry.delegationId }, { withdrawn_entry: digest }),
};
