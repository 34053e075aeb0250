import type { Signer } from "../crypto/keys.js";
import { type Proof, withProof } from "../crypto/proof.js";
import { DAY, timestamp } from "../crypto/time.js";

export const APPROVAL_TYPE = "AdmissionApproval";

/** How long an approval may wait to be collected. */
export const APPROVAL_LIFETIME = 7 * DAY;

/** What an approval grants, and on what grounds. */
export interface ApprovedTerms {
  applicationId: string;
  agent: string;
  policy: string;
  policyVersion: string;
  policyDigest: string;
  /** The digest of the entry that holds the exam's result. */
  understanding: string;
  verdict: string;
  tier: number;
  scope: string[];
}

/** What a supervisor signs for relying parties to read. The request that carries it has the note, and stays private. */
export interface ApprovalStatement extends ApprovedTerms {
  type: typeof APPROVAL_TYPE;
  gate: string;
  /** It covers no credential that begins later, so that a gate cannot issue on one approval for ever. */
  issueBy: string;
  proof: Proof;
}

export function signApproval(
  terms: ApprovedTerms & { gate: string },
  signer: Signer,
  now: number,
): Promise<ApprovalStatement> {
  // The extra day allows for the supervisor's clock.
  const statement = { type: APPROVAL_TYPE, issueBy: timestamp(now + APPROVAL_LIFETIME + DAY), ...terms } as const;
  return withProof(statement, signer, { created: timestamp(now), proofPurpose: "assertionMethod" });
}

/** The first of the terms that the statement gives otherwise, if there is one. */
export function differingTerm(statement: ApprovedTerms, terms: ApprovedTerms): string | undefined {
  const names = Object.keys(terms) as (keyof ApprovedTerms)[];
  return names.find((name) => JSON.stringify(statement[name]) !== JSON.stringify(terms[name]));
}
