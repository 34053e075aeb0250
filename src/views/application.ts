import type { JsonObject } from "../crypto/json.js";
import type { ClosingCause, EndingCause } from "../evidence/entries.js";
import type { ExamItem } from "../exam/draw.js";
import type { MarkedItem, Refusal } from "../exam/marking.js";
import type { TrialReport } from "../exam/trials/conduct.js";
import type { PolicyTerms } from "../policy/published.js";
import type { ApplicationSummary } from "./queue.js";
import type { TimelineEvent } from "./timeline.js";

/** Who decided something, and what they wrote. */
export interface SignedBy {
  supervisor: string;
  /** From gate.yaml, while they are listed there. */
  supervisorName?: string;
  at: string;
  note?: string;
}

export function signedEvent(step: TimelineEvent["step"], signed: SignedBy): TimelineEvent {
  return { step, at: signed.at, by: signed.supervisor, byName: signed.supervisorName, note: signed.note };
}

export type AnsweredItem = ExamItem & {
  answer?: string;
  mark?: MarkedItem;
  /** For a trial, scored or not. */
  report?: TrialReport;
};

export interface UnscoredResponse {
  at: string;
  /** Absent when the response was sound, but the grader was unavailable. */
  refusal?: Refusal;
  answers: { criterionId: string; answer: string }[];
}

export interface CredentialView {
  /** Absent until the agent has signed. */
  id?: string;
  validUntil: string;
  endedBy?: EndingCause;
  revocation?: SignedBy;
}

/** An application, with what people decided about it. */
export interface ApplicationRecord extends ApplicationSummary {
  closedBy?: ClosingCause;
  decision?: SignedBy & { approved: boolean };
  credential?: CredentialView;
  /** Of its credential, or of the application before there was one. */
  revocation?: SignedBy;
  /** What was decided about it cannot be read from the ledger. */
  damaged?: true;
}

export interface ApplicationView extends ApplicationRecord {
  terms: PolicyTerms;
  respondBy: string;
  submission: JsonObject;
  /** The attestations that the policy required, and that were accepted. */
  vouchers: { type: string; issuer: string }[];
  items: AnsweredItem[];
  grader?: string;
  /** What approval grants. Absent when nothing can be issued. */
  scope?: string[];
  /** The digest of the entry that holds the exam's result. */
  understanding?: string;
  unscored: UnscoredResponse[];
  /** Oldest first. */
  timeline: TimelineEvent[];
  /** The agent's other recent applications, newest first. */
  history: ApplicationRecord[];
}
