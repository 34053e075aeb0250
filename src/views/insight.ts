import type { Outcome } from "../policy/outcome.js";
import type { Verdict } from "../policy/scope.js";

/** Insight is drawn from this many of the gate's latest applications and decisions, whatever their policy. */
export const INSIGHT_WINDOW = { applications: 500, decisions: 2000 };

export interface ExamResult {
  at: string;
  score: number;
  verdict: Verdict | "failed";
}

export interface ItemInsight {
  id: string;
  kind: "question" | "scenario" | "trial";
  prompt: string;
  /** How often it was marked, and how often it passed. */
  drawn: number;
  passed: number;
  /** Of the rest, how often it failed, and how often the grader left it to a supervisor. */
  failed: number;
  referred: number;
  /** How often a response was sent back because of it. */
  refused: number;
  /** The expected point that answers lacked most often. */
  mostMissed?: { point: string; times: number };
}

export interface SourceInsight {
  source: string;
  /** How many evaluations it left incomplete. */
  count: number;
  reasons: string[];
}

/** What a rule with `observe` would have done. It counts actions, and not each of their decisions. */
export interface ObservedRule {
  id: string;
  /** Absent when the rule always applies. */
  when?: string;
  outcome: Outcome;
  /** How many actions it was tried on, how many it matched, and on how many it could not be evaluated. */
  tried: number;
  matched: number;
  notEvaluated: number;
  /** How many would have had a stricter outcome, and the ids of the latest. */
  changed: number;
  examples: string[];
}

export interface Insight {
  threshold: number;
  results: ExamResult[];
  /** Lowest pass rate first. */
  items: ItemInsight[];
  /** Worst first. */
  incomplete: SourceInsight[];
  observed: ObservedRule[];
}
