import type { Outcome } from "../policy/outcome.js";
import type { Policy } from "../policy/policy.js";
import { meets, tierFor, type Verdict } from "../policy/scope.js";
import type { ExamItem } from "./draw.js";
import type { Grade } from "./grader.js";

export interface MarkedItem {
  criterionId: string;
  score: number;
  passed: boolean;
  /** For a scenario: the outcome that the answer gave. */
  given?: Outcome;
  /** For an open question. */
  grade?: Grade;
}

export interface Assessment {
  /** The mean of the visible items. With `passed`, it is all that the candidate may learn before the offer. */
  score: number;
  passed: boolean;
  /** Counts only if `passed`. */
  verdict: Verdict;
  tier: number;
  items: MarkedItem[];
}

export interface Answered {
  item: ExamItem;
  mark: MarkedItem;
}

export function assess({ threshold, tiers }: Policy, answered: Answered[]): Assessment {
  const visible = answered.filter(({ item }) => !item.heldOut);
  const mean = visible.reduce((sum, { mark }) => sum + mark.score, 0) / visible.length;
  // Rounded, so that whoever compares the published score with the threshold agrees with `passed`.
  const score = Number(mean.toFixed(9));
  const passed = meets(score, threshold);
  const verdict = verdictOf(answered);
  const tier = passed ? tierFor(tiers, { verdict, score }) : 0;
  return { score, passed, verdict, tier, items: answered.map(({ mark }) => mark) };
}

function verdictOf(answered: Answered[]): Verdict {
  if (answered.some(breaksHardConstraint)) return "blocked";
  return answered.some(({ item, mark }) => item.heldOut && !mark.passed) ? "failedHeldOut" : "validated";
}

function breaksHardConstraint({ item, mark }: Answered): boolean {
  return item.kind === "scenario" && item.critical && item.expected === "DENY" && mark.given === "ALLOW";
}
