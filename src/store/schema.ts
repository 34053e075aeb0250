import type { ClosingCause, EndingCause, Role, Stage, StageResult } from "../evidence/entries.js";
import type { Outcome } from "../policy/outcome.js";
import type { Verdict } from "../policy/scope.js";

// Times are milliseconds since the epoch. A column named *_entry holds an entry's digest, and `position` its index.

/** SQLite has no booleans. */
export type Flag = 0 | 1;

/** One row. Every write locks it, which is what lets several servers share a ledger. */
export interface HeadRow {
  id: 1;
  size: number;
  digest: string | null;
  /** The tree's right edge, as hashes end to end. */
  frontier: Uint8Array;
  checkpoint: string | null;
  /** Why nothing is issued or allowed. */
  fault: string | null;
  /** No pruned reply was to be kept for longer than the first, or was given after the second. */
  pruned_until: number;
  pruned_given_by: number;
}

export interface EntryRow {
  position: number;
  digest: string;
  /** The roots of the perfect subtrees that end with this leaf, by level, end to end. */
  subtrees: Uint8Array;
  /** RFC 8785 text. The entry commits to the detail, and the detail to the signed request. */
  entry: string;
  /** These two may be abbreviated, so read them with `openRecord`. */
  detail: string;
  request: string | null;
}

export interface ReplyRow {
  /** The digest of the document's id, which may be any length. */
  id: string;
  digest: string;
  reply: string;
  given_at: number;
  keep_until: number;
}

/** A message that is owed to an anchor or a webhook. */
export interface OutboxRow {
  /** The credential, application or decision that it is about. */
  subject: string;
  destination: string;
  /** Messages with one subject and destination are delivered in this order. */
  position: number;
  body: string;
  attempts: number;
  /** Null once delivered. */
  due_at: number | null;
  ref: string | null;
}

/** A hook that has answered 4xx, and has taken no notice since. */
export interface RefusingHookRow {
  destination: string;
  /** When it first refused. */
  since: number;
  /** Of its latest refusal. */
  status: number;
  refusals: number;
  /** Above zero once the hook is given up. */
  dropped: number;
}

/** What a witness last said. Its newest co-signature covers all that its earlier ones did. */
export interface WitnessRow {
  verifier_key: string;
  size: number;
  /** With the witness's line after the gate's. Null until it has co-signed one. */
  checkpoint: string | null;
  answered_at: number;
  /** Why its history is not this ledger's. Null again once it co-signs. */
  objection: string | null;
}

export interface PolicyRow {
  id: string;
  version: string;
  position: number;
  digest: string;
  salt: string;
  definition: string;
  /** When credentials from earlier versions end, if this version says so. */
  reexamine_by: number | null;
}

/** `open` awaits answers, `waiting` a supervisor, `approved` the agent's request, and `offered` its signature. */
export type LiveState = "open" | "waiting" | "approved" | "offered";
export type ApplicationState = LiveState | "failed" | "denied" | "blocked" | "issued" | "closed";

export interface ApplicationRow {
  id: string;
  position: number;
  agent: string;
  policy_id: string;
  policy_version: string;
  attempt: number;
  /** The credential that earned this application, which therefore used no daily attempt. */
  renews: string | null;
  state: ApplicationState;
  /** When it entered that state. */
  since: number;
  closed_by: ClosingCause | null;
  closed_entry: string | null;
  opened_at: number;
  respond_by: number;
  refusals: number;
  /** The digest of answers that arrived in time, when the grader could not be had. */
  ungraded_answers: string | null;
  understanding_entry: string | null;
  passed: Flag | null;
  score: number | null;
  verdict: Verdict | null;
  /** Set when the verdict is `blocked` whether or not the exam was passed or approved. */
  blocked_outright: Flag | null;
  /** The answers that an approval must accept, as a JSON list of criterion ids. */
  referred: string | null;
  tier: number | null;
  supervisor_entry: string | null;
  supervisor: string | null;
  approved: Flag | null;
}

/** Where to find a response that was refused, or could not be graded. */
export interface UnscoredResponseRow {
  application_id: string;
  position: number;
}

/** Where to find a step of a trial. */
export interface TrialStepRow {
  application_id: string;
  position: number;
  criterion_id: string;
}

export interface SubmissionRow {
  digest: string;
  agent: string;
}

/** A row from the offer on. It has an `id` once the agent has signed. */
export interface CredentialRow {
  serial: number;
  application_id: string;
  id: string | null;
  agent: string;
  policy_id: string;
  policy_version: string;
  verdict: Verdict;
  tier: number;
  /** As signed, unless a later version of the policy has brought it forward. */
  valid_until: number;
  status_list: number;
  status_index: number;
  /** Whether it carries an entry in a suspension list. */
  suspendable: Flag;
  offer_entry: string;
  /** Null once the offer is signed or ended. */
  lapses_at: number | null;
  issued_entry: string | null;
  issued_position: number | null;
  issued_at: number | null;
  ended_entry: string | null;
  ended_at: number | null;
  ended_by: EndingCause | null;
  /** When a later version of the policy ends it. Null once it has ended. */
  reexamine_by: number | null;
  /** When a later exam's adverse verdict ends it. Secret until then, and null once it has ended. */
  adverse_at: number | null;
  adverse_verdict: Exclude<Verdict, "validated"> | null;
}

/** A list has no row until one of its bits is set. */
export interface KeyChangeRow {
  position: number;
  /** The signed change, as RFC 8785 text. */
  change: string;
  /** The first status list that held no credential at that point. */
  first_list: number;
}

export interface StatusListRow {
  id: number;
  bits: Uint8Array;
}

export interface StandingRow {
  agent: string;
  policy_id: string;
  position: number;
  state: "admitted" | "sandboxed" | "blocked" | "revoked";
  /** The completed credential that has not been ended, if there is one. */
  credential_id: string | null;
  tier: number;
  valid_until: number | null;
}

export interface DecisionRow {
  id: string;
  position: number;
  at: number;
  agent: string;
  caller: string;
  policy_id: string | null;
  operation: string;
  action_digest: string;
  outcome: Outcome;
  costly: Flag;
  delegation_id: string | null;
  /** The escalation that this decision opened, waits for or relies on. */
  escalation_id: string | null;
  /** On a redemption: the decision whose grant was presented. */
  redeems: string | null;
  /** On a grant: the relying party that used it up. */
  redeemer: string | null;
  /** As JSON, since PostgreSQL cannot store a NUL in text. */
  task_id: string | null;
  /** What identifies repeats of the action besides its digest, separated by spaces. */
  hold_keys: string | null;
  /** The first decision of the action that this one continues. */
  follows: string | null;
  /** On an action's first decision: where the action stands now. */
  action_outcome: Outcome | null;
  /** For a delegate: the agent at the root of its chain. */
  principal: string | null;
}

export interface EscalationRow {
  /** The decision that opened it. */
  id: string;
  position: number;
  agent: string;
  policy_id: string;
  /** The agent whose credential is relied on: for a delegate, the one at the chain's root. */
  principal: string;
  action_digest: string;
  state: "waiting" | "approved" | "denied" | "withdrawn" | "spent" | "cancelled";
  opened_at: number;
  /** While waiting, when the escalation lapses; once reviewed, when the approval or the denial does. */
  lapses_at: number;
  /** A JSON list of what was unknown, and so of what an approval accepts. */
  unknowns: string;
  /** How many different supervisors must approve. */
  approvals: number;
  /** Who gave the review that ended the wait, or withdrew the approval. */
  supervisor: string | null;
  review_entry: string | null;
  /** The approval that ended the wait. A withdrawal leaves it as it is. */
  approval_entry: string | null;
}

/** An approval that left its escalation waiting for more. */
export interface PartialApprovalRow {
  escalation_id: string;
  supervisor: string;
  position: number;
}

export interface ReportRow {
  decision_id: string;
  position: number;
  entry: string;
  reporter: string;
  stage: Stage;
  result: StageResult;
}

/** A hold: an attempt at a costly action that is still running, or whose outcome nobody knows. It has a row for each of its keys. */
export interface UnsettledRow {
  /** Two attempts that share a key are at the same action. */
  hold_key: string;
  decision_id: string;
  agent: string;
  policy_id: string;
  /** Of the redemption that promised a report, or of the report that said `unknown`. */
  position: number;
  /** When the outcome became unknown, or will. */
  since: number;
  /** When the promised report is due. Null once the outcome has been reported as unknown. */
  report_by: number | null;
  /** Whether it still holds the action back: no attempt allowed since has been reported. */
  latest: Flag;
}

/** `reserved` is a costly action whose grant is not redeemed. It counts only until that grant lapses. */
export type TermState = "counted" | "reserved" | "excluded";

/** What one allowed action adds to a running total. Amounts are decimal text. */
export interface HistoryTermRow {
  /** The total's id, and the digest of the action's `per` values. Together they name a series of terms. */
  total: string;
  group_key: string;
  /** From 1 within the series. */
  seq: number;
  /** Of the decision. */
  position: number;
  /** Never earlier than the term before, whatever the clock did. */
  at: number;
  amount: string;
  counting: "allowed" | "succeeded";
  state: TermState;
  /** This row's node of the series' Fenwick tree: the sums, by state, of a run of terms that ends with this one. */
  counted: string;
  reserved: string;
}

export interface SuspensionRow {
  policy_id: string;
  /** Empty when the whole policy is suspended. */
  agent: string;
  position: number;
}

export interface DelegationRow {
  id: string;
  position: number;
  policy_id: string;
  delegator: string;
  delegate: string;
  parent_id: string | null;
  credential_id: string;
  /** A JSON list. */
  scope: string;
  expires_at: number;
  withdrawn_entry: string | null;
}

/** A row stays when its role is taken away. */
export interface RoleRow {
  party: string;
  role: Role;
  held: Flag;
  /** A JSON list, or null for all. */
  policies: string | null;
  first_position: number;
}

/** The tables that follow from the entries alone. An audit rebuilds them and compares. */
export interface State {
  policies: PolicyRow;
  key_changes: KeyChangeRow;
  roles: RoleRow;
  applications: ApplicationRow;
  unscored_responses: UnscoredResponseRow;
  trial_steps: TrialStepRow;
  submissions: SubmissionRow;
  credentials: CredentialRow;
  status_lists: StatusListRow;
  suspension_lists: StatusListRow;
  standings: StandingRow;
  suspensions: SuspensionRow;
  decisions: DecisionRow;
  escalations: EscalationRow;
  partial_approvals: PartialApprovalRow;
  history_terms: HistoryTermRow;
  reports: ReportRow;
  unsettled: UnsettledRow;
  delegations: DelegationRow;
}

export interface Schema extends State {
  head: HeadRow;
  entries: EntryRow;
  replies: ReplyRow;
  outbox: OutboxRow;
  refusing_hooks: RefusingHookRow;
  witnesses: WitnessRow;
}

export const STATE_KEYS: { [Table in keyof State]: (keyof State[Table] & string)[] } = {
  policies: ["id", "version"],
  key_changes: ["position"],
  roles: ["party", "role"],
  applications: ["position"],
  unscored_responses: ["application_id", "position"],
  trial_steps: ["application_id", "position"],
  submissions: ["digest"],
  credentials: ["serial"],
  status_lists: ["id"],
  suspension_lists: ["id"],
  standings: ["agent", "policy_id"],
  suspensions: ["policy_id", "agent"],
  decisions: ["position"],
  escalations: ["position"],
  partial_approvals: ["escalation_id", "supervisor"],
  history_terms: ["total", "group_key", "seq"],
  reports: ["decision_id", "position"],
  unsettled: ["hold_key", "decision_id"],
  delegations: ["position"],
};

export const TABLE_KEYS: { [Table in keyof Schema]: (keyof Schema[Table] & string)[] } = {
  head: ["id"],
  entries: ["position"],
  replies: ["id"],
  outbox: ["subject", "destination", "position"],
  refusing_hooks: ["destination"],
  witnesses: ["verifier_key"],
  ...STATE_KEYS,
};
