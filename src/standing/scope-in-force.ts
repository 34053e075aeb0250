import type { Gate } from "../gate/gate.js";
import type { Policy } from "../policy/policy.js";
import { scopeOf, scopeWithin } from "../policy/scope.js";
import type { DelegationRow } from "../store/schema.js";
import type { Sql } from "../store/sql.js";
import type { AgentAuthority } from "./agent-authority.js";

/**
 * The operations that a credential covers now: those in its signed scope, in its tier's current scope and, for a
 * delegate, in its delegation. So a new version can narrow an agent's scope, but never widen it.
 */
export async function scopeInForce(
  sql: Sql,
  { policies }: Gate,
  current: Policy,
  { tier, policyVersion }: Pick<AgentAuthority, "tier" | "policyVersion">,
  [delegation]: readonly DelegationRow[] = [],
): Promise<string[]> {
  const scopes = [scopeOf(current.tiers, tier)];
  if (policyVersion !== current.version) {
    const signedUnder = await policies.of(sql, { policy_id: current.id, policy_version: policyVersion });
    scopes.unshift(scopeOf(signedUnder.policy.tiers, tier));
  }
  // No link is wider than its parent, so the delegate's own is enough.
  if (delegation) scopes.push(JSON.parse(delegation.scope));
  return scopes.reduce(intersection);
}

/** Two entries either cover nothing in common, or one lies within the other. */
function intersection(a: string[], b: string[]): string[] {
  const within = (entries: string[], outer: string[]): string[] =>
    entries.filter((entry) => scopeWithin([entry], outer));
  return [...new Set([...within(a, b), ...within(b, a)])];
}
