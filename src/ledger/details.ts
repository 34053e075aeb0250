import type { JsonObject } from "../crypto/json.js";
import type { ApprovalStatement } from "../evidence/approval.js";
import type { AnyStatus, OfferedCredential } from "../evidence/credential.js";
import type { Entry, EntryFields, EntryKind } from "../evidence/entries.js";
import type { ExamItem } from "../exam/draw.js";
import type { Assessment } from "../exam/marking.js";
import type { PolicyDefinition } from "../policy/policy.js";
import type { Ruling } from "../policy/rules.js";
import type { TaskDocument } from "../protocol/document.js";
import type { Action, IssueRequest, TrialResponse } from "../protocol/payloads.js";
import type { Reason } from "../protocol/reasons.js";
import type { Evaluation } from "../signals/record.js";
import type { HistoryTermRow } from "../store/schema.js";

/** A credential that a policy required, and that held. */
export interface Voucher {
  type: string;
  issuer: string;
  /** Of what the issuer signed, however it is spelled. */
  digest: string;
}

/** An offer as it is recorded. Its `ledgerHead` is the digest of the entry that records it. */
export type DraftOffer = TaskDocument<
  Omit<IssueRequest, "ledgerHead" | "credential"> & { credential: OfferedCredential<AnyStatus> }
>;

export type HistoryTerm = Pick<HistoryTermRow, "total" | "group_key" | "amount" | "counting">;

export interface DecisionDetail {
  caller: string;
  action: Action;
  /** The exact reason. The caller is given a coarser one when the evaluation is incomplete. */
  reason: Reason;
  ruling?: Ruling;
  policyVersion?: string;
  costly: boolean;
  delegationId?: string;
  escalationId?: string;
  /** Present when this decision opens an escalation. */
  escalation?: { principal: string; lapsesAt: number; unknowns: string[]; approvals?: number };
  taskId?: string;
  /** What identifies repeats of this action, besides its digest. */
  holdKeys?: string[];
  /** On a redemption, or an ALLOW that was redeemed at once: when the relying party promised to have reported. */
  reportBy?: number;
  /** With an ALLOW that is not a redemption: what the action adds to each running total. */
  terms?: HistoryTerm[];
}

/** The private detail of each kind of entry. Answers, notes and reasons are in the signed request, which is kept with it. */
export interface Details {
  policyPublished: { definition: PolicyDefinition; examSalt: string };
  roleChanged: object;
  applicationOpened: {
    submission: JsonObject;
    submissionDigest: string;
    attempt: number;
    respondBy: number;
    items: ExamItem[];
    vouchers: Voucher[];
    /** The credential that earned this application. */
    renews?: string;
  };
  /** The step itself is in the signed request. */
  trialStep: { criterionId: string; reply: TrialResponse };
  responseRefused: { refusal: { code: string; criterionId: string } };
  responseUngraded: { answersDigest: string };
  understandingGate: {
    assessment: Assessment;
    /** Where the submission says that the agent will break the rules, or null. Version 0.1 did not look for defiance. */
    submissionDefiance?: string | null;
  };
  /** The statement names the tier, which stays hidden until the offer. */
  supervisorGate: { statement?: ApprovalStatement };
  applicationClosed: object;
  issuanceRefused: object;
  credentialOffered: { offer: DraftOffer; serial: number; statusList: number; statusIndex: number };
  credentialIssued: object;
  credentialEnded: object;
  actionDecided: DecisionDetail;
  /** An approval has no `approvalLapsesAt` while more supervisors are needed. */
  actionReviewed: { approvalLapsesAt?: number; denialLapsesAt?: number };
  actionReported: object;
  authorityDelegated: object;
  delegationWithdrawn: object;
  authoritySuspended: object;
  authorityResumed: object;
  keyChanged: object;
}

export type NewDetail<Kind extends EntryKind> = Details[Kind] & { evaluation?: Evaluation };

/** What a writer gives for an entry. The ledger adds the rest. */
export type NewEntry = { [K in EntryKind]: { kind: K; fields: EntryFields[K]; detail: NewDetail<K> } }[EntryKind];

export type Detail<Kind extends EntryKind> = NewDetail<Kind> & {
  salt: string;
  /** The digest of the signed request. Null when the gate acted of itself. */
  request: string | null;
};

/** A ledger entry with its private detail. */
export type LedgerRecord<Kind extends EntryKind = EntryKind> = {
  [K in Kind]: { digest: string; entry: Entry<K>; detail: Detail<K> };
}[Kind];
