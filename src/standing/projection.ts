import type { EntryFields } from "../evidence/entries.js";
import type { Projections } from "../ledger/projection.js";
import { updateSuspensionBits } from "./suspension-lists.js";
import { WHOLE_POLICY } from "./suspensions.js";

function keyOf({ policy, agent }: EntryFields["authoritySuspended"]): { policy_id: string; agent: string } {
  return { policy_id: policy, agent: agent ?? WHOLE_POLICY };
}

export const standingProjections: Projections = {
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

  async authoritySuspended(sql, { entry }) {
    await sql.put("suspensions", keyOf(entry), { position: entry.index });
    await updateSuspensionBits(sql, keyOf(entry));
  },

  async authorityResumed(sql, { entry }) {
    await sql.remove("suspensions", keyOf(entry));
    await updateSuspensionBits(sql, keyOf(entry));
  },
};
