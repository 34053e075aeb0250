import type { Outcome } from "./outcome.js";

/** What the rules say of an action. The ledger stores it with each decision, so a list that is empty is left out. */
export interface Ruling {
  outcome: Outcome;
  reason: "allowed" | "outOfScope" | "invalidParams" | "rule" | "ruleNotEvaluated";
  /** The rule that decided. */
  rule?: string;
  /** The deciding rule's `message`. */
  message?: string;
  /** With `invalidParams`: what the caller must change. */
  detail?: string;
  /** With DEGRADE: what the agent may still do. */
  permit?: string[];
  /** False when a rule that could not be evaluated might have given another outcome. */
  complete: boolean;
  /** Only when incomplete: true if an unknown signal mattered, false if only a rule that failed by itself did. */
  retryable?: boolean;
  /** The rules that could not be evaluated. Present even when empty. */
  unknownRules: string[];
  /** Every rule that restricts the action. Version 0.1 did not record them. */
  restrictions?: RuleResult[];
  /** The `observe` rules that would have restricted it. */
  observed?: RuleResult[];
  /** The signals whose values had a type that the policy cannot use. */
  wrongTypeSignals?: string[];
  /** The signals that the deciding rule read, if it matched. */
  decidingSignals?: string[];
}

/** A rule that matched, or that could not be evaluated and so counts as its `whenUnknown`. */
export interface RuleResult {
  rule: string;
  outcome: Outcome;
  evaluated: boolean;
}
