import { digest } from "../crypto/digest.js";
import type { Gate } from "../gate/gate.js";
import { findParty } from "../gate/settings.js";
import { permissionDenied } from "../protocol/errors.js";
import type { Action } from "../protocol/payloads.js";
import { type Actor, type AuthorityLookup, keysInChain, lookUpAuthority } from "../standing/agent-authority.js";
import type { DecisionRow } from "../store/schema.js";
import type { Sql } from "../store/sql.js";

/** A request to decide one action, whether it came as `decide`, as `redeem` or through AuthZEN. */
export interface ActionQuery extends Actor {
  caller: string;
  action: Action;
  actionDigest: string;
  /** An escalated decision's id, or `any`. */
  approval?: string;
  taskId?: string;
  redemption?: Redemption;
}

export interface Redemption {
  /** The decision that gave the grant. Absent when the grant is not one of this gate's. */
  granted?: DecisionRow;
  /** The seconds within which the relying party promises to report. */
  reportWithin?: number;
}

/** Looks up the agent's authority. Throws unless the caller may ask about it. */
export async function authorityFor(
  sql: Sql,
  gate: Gate,
  query: Actor & Pick<ActionQuery, "caller" | "redemption">,
  now: number,
): Promise<AuthorityLookup> {
  const { caller, agent, redemption } = query;
  const mayAsk = (policyId?: string): boolean =>
    (caller === agent && !redemption) || findParty(gate.settings.relyingParties, caller, policyId) !== undefined;
  const found = await lookUpAuthority(sql, query, now, mayAsk);
  if (!mayAsk(found.policyId)) throw permissionDenied("You are not a relying party of that policy.");
  // A key may have been listed as a relying party after it was admitted.
  if (redemption && keysInChain(agent, found.chain).includes(caller))
    throw permissionDenied("Nobody redeems a grant of their own or of their delegates.");
  return found;
}

/** The digest that the action would have with no `resource`. Undefined if it has none anyway. */
export function digestWithoutResource({ resource, ...rest }: Action): string | undefined {
  return resource && digest(rest);
}
