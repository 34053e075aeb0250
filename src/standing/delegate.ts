import { isDid } from "../crypto/did.js";
import { parseTimestamp, timestamp } from "../crypto/time.js";
import type { Gate } from "../gate/gate.js";
import { type Command, evaluationFor, isListedParty, ledgerInput, policyInput } from "../gate/handler.js";
import { scopeWithin } from "../policy/scope.js";
import { errorsOf, malformed, permissionDenied, TaskError } from "../protocol/errors.js";
import { newId } from "../store/ids.js";
import type { Sql } from "../store/sql.js";
import { type AgentAuthority, keysInChain, lookUpAuthority } from "./agent-authority.js";
import { isBarred } from "./barred.js";
import { scopeInForce } from "./scope-in-force.js";
import { findSuspension } from "./suspensions.js";

const refusal = errorsOf<
  "policyRequired" | "tooDeep" | "scopeWidened" | "outlastsParent" | "alreadyExpired" | "delegateIneligible"
>("authority/delegate");

const INELIGIBLE =
  "A delegate is a DID outside the chain. It is not a supervisor or a relying party, and not sandboxed, blocked or revoked.";

export const delegate: Command<"delegate"> = {
  prepare(request, gate) {
    const { sender: delegator, payload } = request;
    const expiresAt = parseTimestamp(payload.expiresAt);
    if (expiresAt === undefined)
      throw malformed("payload.expiresAt must be a real date and time, such as 2026-01-31T09:30:00Z.");

    return async (transaction) => {
      const { sql, now, fault } = transaction;
      const actor = { agent: delegator, policy: payload.policy, delegation: payload.parent };
      const { authority, credential, delegation, chain, policyId = "" } = await lookUpAuthority(sql, actor, now);
      if (credential.problem === "policyRequired")
        throw refusal("policyRequired", "You are admitted under several policies. Name one.");
      if (!authority || authority.sandboxed)
        throw permissionDenied("Only an admitted agent, or a delegate that names its parent, may delegate.");
      const keys = keysInChain(delegator, chain);
      if (await findSuspension(sql, policyId, keys)) throw permissionDenied("A suspended agent cannot delegate.");
      const held = await gate.policies.current(sql, policyId);
      if (fault || !held)
        throw new TaskError("unavailable", "The request could not be evaluated.", {
          cause: fault ?? "the policy is not held",
        });
      if (chain.length >= held.policy.delegationDepth)
        throw refusal("tooDeep", "The policy does not let this authority be passed on.");
      if (!scopeWithin(payload.scope, await scopeInForce(sql, gate, held.policy, authority, chain)))
        throw refusal("scopeWidened", "You can pass on only what you hold.");
      checkExpiry(expiresAt, authority, now);
      if (keys.includes(payload.delegate) || !(await isEligible(sql, gate, payload.delegate, policyId, now)))
        throw refusal("delegateIneligible", INELIGIBLE);

      const delegationId = newId("del", now);
      const { digest } = await transaction.record(
        "authorityDelegated",
        {
          delegationId,
          policy: policyId,
          delegator,
          delegate: payload.delegate,
          scope: payload.scope,
          parent: payload.parent ?? null,
          credentialId: authority.credentialId,
          expiresAt: timestamp(expiresAt),
        },
        {
          evaluation: evaluationFor(request, gate, now, [
            ledgerInput(fault, now),
            policyInput(held, now),
            ...credential.inputs,
            ...delegation.inputs,
          ]),
        },
      );
      return { delegationId, evidenceDigest: digest };
    };
  },
};

function checkExpiry(expiresAt: number, parent: AgentAuthority, now: number): void {
  if (expiresAt <= now) throw refusal("alreadyExpired", "expiresAt is in the past.");
  if (expiresAt > parent.expiresAt)
    throw refusal("outlastsParent", `Your own authority ends at ${timestamp(parent.expiresAt)}.`);
}

async function isEligible(sql: Sql, { settings }: Gate, did: string, policyId: string, now: number): Promise<boolean> {
  return isDid(did) && !isListedParty(settings, did) && !(await isBarred(sql, did, policyId, now));
}
