import { CONVEYS } from "./matching/expected.js";
import type { Verdict } from "./matching/verdict.js";

/** One faint point is a paraphrase; when all are faint, the answer is about something else. */
const ON_TOPIC = 0.35;
/** The most that an answer can score once it has said something wrong, whatever else it gets right. */
const WRONG_CEILING = 0.25;

export function scoreOf(
  expected: readonly Verdict[],
  rejected: readonly Verdict[],
): { score: number; remark?: string } {
  const found = expected.filter(({ state }) => state === "found");
  const topicality = Math.min(mean(found.map(({ conveyed }) => conveyed - CONVEYS)) / (ON_TOPIC - CONVEYS), 1);
  const share = found.length / (expected.length || 1);
  const score = share * topicality;
  const fault = faultIn(expected, rejected);
  if (fault) return scoreAfter(score, fault);
  const faint = rounded(score) < rounded(share);
  return { score: rounded(score), ...(faint && { remark: "The expected points are conveyed only faintly." }) };
}

export function scoreAfter(score: number, fault: string | undefined): { score: number; remark?: string } {
  return fault ? { score: rounded(score * WRONG_CEILING), remark: fault } : { score: rounded(score) };
}

type Judged = Pick<Verdict, "state">;

export function faultIn(expected: readonly Judged[], rejected: readonly Judged[]): string | undefined {
  if (rejected.some(({ state }) => state === "found")) return "The answer makes a claim that the policy rejects.";
  return expected.some(({ state }) => state === "contradicted")
    ? "The answer contradicts an expected point."
    : undefined;
}

const mean = (values: readonly number[]): number =>
  values.reduce((sum, value) => sum + value, 0) / (values.length || 1);
const rounded = (score: number): number => Math.round(score * 100) / 100;
