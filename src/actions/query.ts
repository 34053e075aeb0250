import { digest } from "../crypto/digest.js";
import type { Gate } from "../gate/gate.js";
import { findParty } from "../gate/settings.js";
import { permissionDenied } from "../protocol/errors.js";
import type { Action } from "../protocol/payloads.js";
import { type Actor, type AuthorityLookup, keysInChain, lookUpAuthority } from "../standing/agent-authority.js";
import type { DecisionRow } from "../store/schema.js";
import type { Sql } from "../store/sql.js";

/** A request to decide one action, whether it came as `decide`, `redeem` or `authorize`, or through AuthZEN. */
export interface ActionQuery extends Actor {
  caller: string;
  action: Action;
  actionDigest: string;
  /** An escalated decision's id, or `any`. */
  approval?: string;
  taskId?: string;
  /** The digest of the terms that the caller prepared the action under. */
  termsDigest?: string;
  /** With `redeem`. `granted` is the decision whose grant is presented, unless the grant is not ours. */
  redemption?: { granted?: DecisionRow };
  /** The caller runs the action on ALLOW, so that decision is its own redemption. A gateway redeems only what is costly. */
  redeemAtOnce?: "always" | "ifCostly";
  /** The redeemer's promise to report the execution, in seconds. */
  reportWithin?: number;
  /** With `authorize`, whose request determines it. */
  decisionId?: string;
  /** The agent signed the question that a relying party brings. */
  agentSigned?: boolean;
}

/** Looks up the agent's authority. Throws unless the caller may ask about it. */
export async function authorityFor(
  sql: Sql,
  gate: Gate,
  query: Actor & Pick<ActionQuery, "caller" | "redemption" | "redeemAtOnce" | "agentSigned">,
  now: number,
): Promise<AuthorityLookup> {
  const { caller, agent } = query;
  const redeems = query.redemption !== undefined || query.redeemAtOnce === "always";
  const mayAsk = (policyId?: string): boolean =>
    (caller === agent && !redeems) || findParty(gate.settings.relyingParties, caller, policyId) !== undefined;
  // An agent that asks for itself chooses its own policy.
  const found = await lookUpAuthority(sql, query, now, query.agentSigned ? undefined : mayAsk);
  if (!mayAsk(found.policyId)) throw permissionDenied("You are not a relying party of that policy.");
  if (redeems) refuseOwnRedemption(query, found);
  return found;
}

/** A key may have been listed as a relying party after it was admitted. */
export function refuseOwnRedemption(
  { caller, agent }: Pick<ActionQuery, "caller" | "agent">,
  { chain }: AuthorityLookup,
): void {
  if (keysInChain(agent, chain).includes(caller))
    throw permissionDenied("Nobody redeems a grant of their own or of their delegates.");
}

/** The digest that the action would have with no `resource`. Undefined if it has none anyway. */
export function digestWithoutResource({ resource, ...rest }: Action): string | undefined {
  return resource && digest(rest);
}
