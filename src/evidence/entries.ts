import type { KeyChange } from "../crypto/key-history.js";
import type { Outcome } from "../policy/outcome.js";
import type { Verdict } from "../policy/scope.js";

/** A published policy, pinned by the digest of its terms. */
export interface PolicyRef {
  id: string;
  version: string;
  digest: string;
}

interface OfApplication {
  applicationId: string;
  agent: string;
}

interface Suspension {
  policy: string;
  /** Null for the whole policy. */
  agent: string | null;
  supervisor: string;
}

export type ClosingCause = "replaced" | "lapsed" | "refusedThrice" | "revoked";
export type EndingCause = "revoked" | "replaced" | "adverseVerdict" | "reexamination" | "withdrawn" | "lapsed";
export type Role = "supervisor" | "relyingParty";
export type Stage = "enforcement" | "execution" | "observation";
export type StageResult = "succeeded" | "failed" | "unknown";

/** The public fields of each kind of entry. Everything else is in its private detail, behind its `commitment`. */
export interface EntryFields {
  policyPublished: { policy: PolicyRef };
  /** `policies` is null for all of them. */
  roleChanged: { role: Role; party: string; held: boolean; policies: string[] | null };
  applicationOpened: OfApplication & { policy: PolicyRef; accountable: string[] };
  trialStep: OfApplication;
  responseRefused: OfApplication;
  responseUngraded: OfApplication;
  understandingGate: OfApplication & { passed: boolean; score: number; threshold: number; grader: string };
  /** `understanding` is the digest of the exam result that the supervisor reviewed. */
  supervisorGate: OfApplication & { passed: boolean; supervisor: string; understanding: string | null };
  applicationClosed: OfApplication & { cause: ClosingCause };
  issuanceRefused: OfApplication & { code: string };
  credentialOffered: OfApplication & { verdict: Verdict; tier: number };
  credentialIssued: OfApplication & {
    credentialId: string;
    verdict: Verdict;
    tier: number;
    gates: { understandingChallenge: string; supervisorApproval: string };
  };
  /** `credentialId` is null for an offer that was never signed. */
  credentialEnded: OfApplication & { credentialId: string | null; cause: EndingCause };
  actionDecided: {
    decisionId: string;
    agent: string;
    policy: string | null;
    actionDigest: string;
    outcome: Outcome;
    evaluation: "complete" | "incomplete";
    /** The decision whose grant was presented. */
    redeems?: string;
    /** On an ALLOW that its caller redeemed in the same request. It has no grant. */
    redeemed?: true;
  };
  actionReviewed: { decisionId: string; supervisor: string; decision: "approve" | "deny" | "withdraw" };
  actionReported: { decisionId: string; reporter: string; stage: Stage; result: StageResult };
  authorityDelegated: {
    delegationId: string;
    policy: string;
    delegator: string;
    delegate: string;
    parent: string | null;
    /** The credential at the chain's root. */
    credentialId: string;
    scope: string[];
    expiresAt: string;
  };
  delegationWithdrawn: { delegationId: string; by: string };
  authoritySuspended: Suspension;
  authorityResumed: Suspension;
  keyChanged: { change: KeyChange };
}

export type EntryKind = keyof EntryFields;

export const ENTRY_FORMAT = 1;

export interface EntryHeader {
  format: typeof ENTRY_FORMAT;
  index: number;
  /** The digest of the entry before. */
  previous: string | null;
  at: string;
  /** The digest of the entry's salted private detail. */
  commitment: string;
}

/** A leaf of the ledger. */
export type Entry<Kind extends EntryKind = EntryKind> = {
  [K in Kind]: EntryHeader & { kind: K } & EntryFields[K];
}[Kind];

/** What `GET /ledger/entries/<digest>` gives. */
export interface ProvenEntry {
  entry: Entry;
  index: number;
  /** Base64 hashes, from the leaf upward. */
  inclusion: string[];
  checkpoint: string;
}
