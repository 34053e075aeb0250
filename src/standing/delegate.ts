import { isDid } from "../crypto/did.js";
import { parseTimestamp, timestamp } from "../crypto/time.js";
import type { Gate } from "../gate/gate.js";
import { type Command, evaluationFor, ledgerInput, policyInput, type Request } from "../gate/handler.js";
import { findParty } from "../gate/settings.js";
import type { Policy } from "../policy/policy.js";
import { scopeOf, scopeWithin } from "../policy/scope.js";
import { errorsOf, malformed, permissionDenied, TaskError } from "../protocol/errors.js";
import { newId } from "../store/ids.js";
import type { Sql } from "../store/sql.js";
import { type Authority, delegatedScope, holdingOf } from "./holding.js";
import { isBarred } from "./standing.js";

const refusal = errorsOf<
  "policyRequired" | "tooDeep" | "scopeWidened" | "outlastsParent" | "alreadyExpired" | "delegateIneligible"
>("authority/delegate");

export const delegate: Command<"delegate"> = {
  prepare(request, gate) {
    const { sender: delegator, payload } = request;
    const expiresAt = parseTimestamp(payload.expiresAt);
    if (expiresAt === undefined)
      throw malformed("payload.expiresAt must be a real date and time, such as 2026-01-31T09:30:00Z.");

    return async (transaction) => {
      const { sql, now, fault } = transaction;
      const claim = { agent: delegator, policy: payload.policy, delegation: payload.parent };
      const { authority, obstacle, policyId = "", inputs } = await holdingOf(sql, claim, now);
      if (obstacle === "policyRequired")
        throw refusal("policyRequired", "You are admitted under several policies. Name one.");
      if (!authority || authority.sandboxed)
        throw permissionDenied("Only an admitted agent, or a delegate that names its parent, may delegate.");
      const held = await gate.policies.current(sql, policyId);
      if (fault || !held)
        throw new TaskError("unavailable", "The request could not be evaluated.", {
          cause: fault ?? "the policy is not held",
        });
      refuseUnlessNarrower(held.policy, authority, { scope: payload.scope, expiresAt }, now);
      await refuseUnlessEligible(sql, gate, request, authority, policyId);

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
        { evaluation: evaluationFor(request, gate, now, [ledgerInput(fault, now), policyInput(held, now), ...inputs]) },
      );
      return { delegationId, evidenceDigest: digest };
    };
  },
};

function refuseUnlessNarrower(
  policy: Policy,
  parent: Authority,
  terms: { scope: string[]; expiresAt: number },
  now: number,
): void {
  if (parent.chain.length >= policy.delegationDepth)
    throw refusal("tooDeep", "The policy does not let this authority be passed on.");
  if (!scopeWithin(terms.scope, delegatedScope(parent) ?? scopeOf(policy.tiers, parent.tier))) {
    throw refusal("scopeWidened", "You can pass on only what you hold.");
  }
  if (terms.expiresAt <= now) throw refusal("alreadyExpired", "expiresAt is in the past.");
  if (terms.expiresAt > parent.expiresAt)
    throw refusal("outlastsParent", `Your own authority ends at ${timestamp(parent.expiresAt)}.`);
}

async function refuseUnlessEligible(
  sql: Sql,
  gate: Gate,
  { sender, payload: { delegate } }: Request<"delegate">,
  { chain }: Authority,
  policyId: string,
): Promise<void> {
  const inChain = delegate === sender || chain.some(({ delegator }) => delegator === delegate);
  const barred = isBarred(await sql.find("standings", { agent: delegate, policy_id: policyId }));
  if (!isDid(delegate) || inChain || barred || findParty(gate.settings.supervisors, delegate)) {
    throw refusal(
      "delegateIneligible",
      "A delegate is a DID outside the chain that is no supervisor, and is not sandboxed, blocked or revoked.",
    );
  }
}
