import type { Outcome } from "../policy/outcome.js";

/** A rule that matched, or could not be evaluated, as it read in the version that decided. */
export interface RuleView {
  id: string;
  /** Absent when the rule always applies. */
  when?: string;
  /** What it counted as: its `then`, or its `whenUnknown` if it was not evaluated. */
  outcome: Outcome;
  evaluated: boolean;
  /** It was only recorded, and restricted nothing. */
  observe: boolean;
  approvals?: number;
  message?: string;
  /** What its condition read, such as `params.amount`. One with no `json` was unknown, or was not given. */
  values: { name: string; json?: string }[];
}

/** A rule's limit on a running total. Numbers are decimal text. */
export interface CapView {
  rule: string;
  outcome: Outcome;
  observe: boolean;
  limit: string;
  /** What the rule compared with the limit, usually the total plus this action. */
  reached?: string;
}

export interface TotalView {
  name: string;
  /** Before this action. Absent when the action lacked a value that the total is kept by. */
  soFar?: string;
  /** Such as "per agent, over 24h". */
  scope: string;
  caps: CapView[];
}

/** What the rules made of one decision. */
export interface RulingView {
  rules: RuleView[];
  totals: TotalView[];
}
