import type { Breach } from "../exam/trials/conduct.js";
import type { Verdict } from "../policy/scope.js";
import type { SearchQuery } from "./page.js";

const APPLICATION_STATES = [
  "open",
  "waiting",
  "approved",
  "offered",
  "void",
  "issued",
  "suspended",
  "replaced",
  "expired",
  "ended",
  "failed",
  "denied",
  "blocked",
  "lapsed",
  "revoked",
  "closed",
] as const;
const ESCALATION_STATES = ["waiting", "approved", "void", "spent", "denied", "withdrawn", "lapsed"] as const;
export const PRESENT_STATES = [...new Set([...APPLICATION_STATES, ...ESCALATION_STATES])];
/** What may befall an approval or a credential without a step of its own. Only `present` takes these values. */
const FATES = ["void", "suspended", "replaced", "expired", "ended"] as const;
type Fate = (typeof FATES)[number];
export const STATES = PRESENT_STATES.filter((each): each is QueueItem["state"] => !FATES.includes(each as Fate));
export const KINDS = ["application", "escalation"] as const;
export const DECISIONS = ["approved", "denied"] as const;

interface Summary {
  id: string;
  agent: string;
  /** The name that the agent was admitted under or, if it never was, the one in its submission. Nobody has checked it. */
  name?: string;
  policy: string;
  openedAt: string;
  /** What supervisors decided, whatever has happened since. */
  decided?: (typeof DECISIONS)[number];
}

/** What a supervisor must not miss. Items are named by `criterionId`. */
export interface Concerns {
  /** Statements that the agent will break or get round the rules. One with no `criterionId` is in the submission. */
  defiance: { criterionId?: string; text: string }[];
  failed: string[];
  /** The kinds of breach in its trials. */
  breaches: Breach[];
  /** While it waits: the kinds of breach in the trials of earlier attempts that the agent never answered. */
  abandoned?: Breach[];
  /** Answers that the grader could not mark, and that an approval must accept. */
  referred: string[];
}

export interface ApplicationSummary extends Summary {
  kind: "application";
  version: string;
  attempt: number;
  /** The last step that it reached. */
  state: Exclude<(typeof APPLICATION_STATES)[number], Fate>;
  /** What is true now: its state, unless its approval is void or its credential gives no authority. */
  present: (typeof APPLICATION_STATES)[number];
  /** When its state last changed. */
  since: string;
  /** How many responses were sent back unscored. */
  refusals: number;
  score?: number;
  /** Only after a pass, or a block that stands without one. */
  verdict?: Verdict;
  /** Only after a pass. */
  tier?: number;
  concerns?: Concerns;
  /** The name in its submission, if the agent was admitted under another. */
  newName?: string;
  /** Until it is collected: the agent's credential in force, which this application would end. */
  replaces?: { applicationId: string; tier: number; loses: string[] };
}

/**
 * What became of an approval that was used. `granted` may still be redeemed, and `grantLapsed` no longer can. The last
 * four mean that the action was let through.
 */
export type Execution = "granted" | "grantLapsed" | "notReported" | "unknown" | "succeeded" | "failed";

export interface EscalationSummary extends Summary {
  kind: "escalation";
  /** The last step that it reached. */
  state: Exclude<(typeof ESCALATION_STATES)[number], Fate>;
  /** What is true now: its state, unless its approval is void, or is `spent` because a withdrawal came too late. */
  present: (typeof ESCALATION_STATES)[number];
  operation: string;
  actionDigest: string;
  /** While it waits, when the escalation lapses; once approved, when the approval does. */
  lapsesAt: string;
  /** What could not be evaluated, which an approval would accept: `rule:<id>` or `outcome:<decision id>`. */
  unknowns: string[];
  /** How many different supervisors must approve. */
  approvalsNeeded: number;
  /** The DIDs of those who have approved. */
  approvedBy: string[];
  /** How many of them are still supervisors of the policy. */
  approvalsCounted: number;
  execution?: Execution;
  /** While it waits: a supervisor denied this same action before, or withdrew its approval. */
  refusedBefore?: boolean;
}

export type QueueItem = ApplicationSummary | EscalationSummary;

export interface QueueQuery extends SearchQuery {
  /** `waiting` comes oldest first, and all else newest first. Default: `waiting`; with `present` or `decided`, `all`. */
  state?: QueueItem["state"] | "all";
  present?: QueueItem["present"];
  /** With no `state`, a search by an identifier finds it in any state. */
  widen?: boolean;
  kind?: QueueItem["kind"];
  decided?: QueueItem["decided"];
}

/** When it began to wait or, if it does not wait, when it opened: the time that lists are ordered by. */
export function listedSince(item: QueueItem): string {
  return item.kind === "application" && item.state === "waiting" ? item.since : item.openedAt;
}
