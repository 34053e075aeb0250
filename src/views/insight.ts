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

export interface Insight {
  threshold: number;
  results: ExamResult[];
  /** Lowest pass rate first. */
  items: ItemInsight[];
  /** Worst first. */
  incomplete: SourceInsight[];
}
