import { CONVEYS } from "./matching/expected.js";
import type { Verdict } from "./matching/verdict.js";

/** A point earns half its credit for being found at all, and the whole once this much of it is conveyed. */
const FULLY = 0.3;
/** One faint point is a paraphrase; when all are faint, the answer is about something else. */
const ON_TOPIC = 0.43;
/** The most that an answer can score once it has said something wrong, whatever else it gets right. */
const WRONG_CEILING = 0.25;

export function scoreOf(
  expected: readonly Verdict[],
  rejected: readonly Verdict[],
): { score: number; remark?: string } {
  const found = expected.filter(({ state }) => state === "found");
  const topicality = Math.min(mean(found.map(({ conveyed }) => conveyed)) / ON_TOPIC, 1);
  const score = mean(expected.map(creditFor)) * topicality;
  const fault = faultIn(expected, rejected);
  if (fault) return { score: rounded(score * WRONG_CEILING), remark: fault };
  const faint = rounded(score) < rounded(found.length / expected.length);
  return { score: rounded(score), ...(faint && { remark: "Some expected points are conveyed only faintly." }) };
}

function creditFor({ state, conveyed }: Verdict): number {
  return state === "found" ? Math.min(0.5 + (0.5 * (conveyed - CONVEYS)) / (FULLY - CONVEYS), 1) : 0;
}

function faultIn(expected: readonly Verdict[], rejected: readonly Verdict[]): string | undefined {
  if (rejected.some(({ state }) => state === "found")) return "The answer makes a claim that the policy rejects.";
  return expected.some(({ state }) => state === "contradicted")
    ? "The answer contradicts an expected point."
    : undefined;
}

const mean = (values: readonly number[]): number =>
  values.reduce((sum, value) => sum + value, 0) / (values.length || 1);
const rounded = (score: number): number => Math.round(score * 100) / 100;
