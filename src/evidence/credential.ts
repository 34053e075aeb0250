import { canonicalJson, isJsonObject } from "../crypto/json.js";
import type { Proof } from "../crypto/proof.js";
import { timestamp } from "../crypto/time.js";
import type { PolicyRef } from "./entries.js";
import { type StatusEntry, VC_CONTEXT } from "./status-list.js";

export type AnyStatus = StatusEntry | StatusEntry[];

export type IssuedVerdict = "validated" | "failedHeldOut";

export type CredentialSubject = {
  id: string;
  relationship: "admitted-agent" | "sandboxed-agent";
  applicationId: string;
  /** The policy's id. */
  policy: string;
  policyVersion: string;
  policyDigest: string;
  verdict: IssuedVerdict;
  tier: number;
  scope: string[];
  /** The issuers of the attestations that the policy required. */
  accountable?: string[];
};

/** Under a policy with `suspensionList`, `Status` is a pair: the entry for revocation, then the one for suspension. */
export type UnsignedCredential<Status = StatusEntry> = {
  "@context": unknown[];
  type: string[];
  issuer: string;
  validFrom: string;
  validUntil: string;
  credentialStatus: Status;
  credentialSubject: CredentialSubject;
};

export type OfferedCredential<Status = StatusEntry> = UnsignedCredential<Status> & { proof: Proof };

/** In force only with both proofs: the gate's, then the agent's. */
export type Credential<Status = StatusEntry> = UnsignedCredential<Status> & { proof: Proof[] };

/**
 * The second is the W3C's context for an issuer's own terms. An inline one will not do: Digital Bazaar's suite compares
 * a proof's contexts with the document's by identity, and so refuses any that is an object.
 */
export const CREDENTIAL_CONTEXT = [VC_CONTEXT, "https://www.w3.org/ns/credentials/undefined-terms/v2"];

export const CREDENTIAL_KINDS = {
  validated: { type: "RelationshipCredential", relationship: "admitted-agent" },
  failedHeldOut: { type: "SandboxCredential", relationship: "sandboxed-agent" },
} as const;

export interface CredentialTerms extends Pick<CredentialSubject, "applicationId" | "verdict" | "tier" | "scope"> {
  gate: string;
  agent: string;
  policy: PolicyRef;
  accountable: string[];
  validFrom: number;
  validUntil: number;
  status: AnyStatus;
}

export function draftCredential(terms: CredentialTerms): UnsignedCredential<AnyStatus> {
  const { agent, applicationId, policy, verdict, tier, scope, accountable } = terms;
  const { type, relationship } = CREDENTIAL_KINDS[verdict];
  return {
    "@context": CREDENTIAL_CONTEXT,
    type: ["VerifiableCredential", type],
    issuer: terms.gate,
    validFrom: timestamp(terms.validFrom),
    validUntil: timestamp(terms.validUntil),
    credentialStatus: terms.status,
    credentialSubject: {
      id: agent,
      relationship,
      applicationId,
      policy: policy.id,
      policyVersion: policy.version,
      policyDigest: policy.digest,
      verdict,
      tier,
      scope,
      ...(accountable.length > 0 && { accountable }),
    },
  };
}

/** The one proof that was added to an offered credential; undefined if anything else about it changed. */
export function addedProof(offered: OfferedCredential<AnyStatus>, completed: unknown): unknown {
  if (!isJsonObject(completed) || !Array.isArray(completed.proof) || completed.proof.length !== 2) return undefined;
  const [first, second] = completed.proof;
  // The order of a proof set means nothing.
  const [gates, added] = first?.proofValue === offered.proof.proofValue ? [first, second] : [second, first];
  return canonicalJson({ ...completed, proof: gates }) === canonicalJson(offered) ? added : undefined;
}
