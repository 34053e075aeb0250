import { digest } from "../../crypto/digest.js";
import type { PolicyTerms, PublishedPolicy } from "../../policy/published.js";
import { meets, scopeOf, tierFor } from "../../policy/scope.js";
import { CREDENTIAL_KINDS } from "../credential.js";
import { ensure, type Known, part } from "./checklist.js";
import { policyShape } from "./shapes.js";

export function namedByCredential({ credential }: Known<"credential">, value: unknown, wanted?: string): PolicyTerms {
  const { policy: id, policyVersion, policyDigest } = credential.credentialSubject;
  ensure(id === (wanted ?? id), `the credential is under ${id}, not ${wanted}`);
  const { marking: _, ...terms } = part<PublishedPolicy>(value, "policy", policyShape);
  ensure(
    digest(terms) === policyDigest && terms.id === id && terms.version === policyVersion,
    `these are not the terms of ${id}/${policyVersion}`,
  );
  return terms;
}

export function scoreMeetsThreshold({
  entries: { understanding },
  terms: { threshold },
}: Known<"entries" | "terms">): void {
  ensure(understanding.threshold === threshold, `the exam was marked to ${understanding.threshold}, not ${threshold}`);
  ensure(meets(understanding.score, threshold), `the score, ${understanding.score}, is under ${threshold}`);
}

export function tierFollowsFromScore({
  credential,
  entries,
  terms: { tiers },
}: Known<"credential" | "entries" | "terms">): void {
  const { verdict, tier, scope } = credential.credentialSubject;
  const { understanding, issuance } = entries;
  const earned = tierFor(tiers, { verdict, score: understanding.score });
  ensure(issuance.verdict === verdict && issuance.tier === tier, "the ledger records another verdict or tier");
  ensure(tier === earned, `the score earns tier ${earned}, not ${tier}`);
  ensure(digest(scope) === digest(scopeOf(tiers, tier)), `the scope is not that of tier ${tier}`);
}

export function admitsAgent({ credential }: Known<"credential">): void {
  const { verdict, relationship } = credential.credentialSubject;
  const admitting = CREDENTIAL_KINDS.validated;
  ensure(
    verdict === "validated" && relationship === admitting.relationship && credential.type.includes(admitting.type),
    "the credential is for the sandbox only",
  );
}
