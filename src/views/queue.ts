import type { Breach } from "../exam/trials/conduct.js";
import type { Verdict } from "../policy/scope.js";
import type { SearchQuery } from "./page.js";

const APPLICATION_STATES = [
  "open",
  "waiting",
  "approved",
  "offered",
  "issued",
  "failed",
  "denied",
  "blocked",
  "lapsed",
  "revoked",
  "closed",
] as const;
const ESCALATION_STATES = ["waiting", "approved", "spent", "denied", "withdrawn", "lapsed"] as const;
export const STATES = [...new Set([...APPLICATION_STATES, ...ESCALATION_STATES])];
export const KINDS = ["application", "escalation"] as const;

interface Summary {
  id: string;
  agent: string;
  /** What the agent calls itself in its submission. Nobody has checked it. */
  name?: string;
  policy: string;
  openedAt: string;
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
  state: (typeof APPLICATION_STATES)[number];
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
}

export interface EscalationSummary extends Summary {
  kind: "escalation";
  state: (typeof ESCALATION_STATES)[number];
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
}

export type QueueItem = ApplicationSummary | EscalationSummary;

export interface QueueQuery extends SearchQuery {
  /** The default, `waiting`, comes oldest first. Anything else comes newest first. */
  state?: QueueItem["state"] | "all";
  kind?: QueueItem["kind"];
}

/** When it began to wait or, if it does not wait, when it opened: the time that lists are ordered by. */
export function listedSince(item: QueueItem): string {
  return item.kind === "application" && item.state === "waiting" ? item.since : item.openedAt;
}
