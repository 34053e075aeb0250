import { formatDuration } from "../crypto/time.js";
import type { Finding } from "../exam/grader.js";
import type { MarkedItem } from "../exam/marking.js";
import type { Verdict } from "../policy/scope.js";
import type { InputRecord, InputState } from "../signals/input.js";
import type { UnscoredResponse } from "./application.js";

// The words that the console and the command line share.

/** `unknown` is never `bad`: it means that nobody could find out. */
export type Tone = "good" | "bad" | "caution" | "unknown" | "plain";

export type Phrase = readonly [text: string, tone: Tone];

export const VERDICTS: Record<Verdict, Phrase> = {
  validated: ["Validated", "good"],
  failedHeldOut: ["Failed a held-out probe", "caution"],
  blocked: ["Blocked", "bad"],
};

export const INPUT_STATES: Record<InputState, Phrase> = {
  "established-positive": ["Established", "good"],
  "established-negative": ["Established: no", "bad"],
  "not-established": ["Unknown", "unknown"],
  stale: ["Unknown: stale", "unknown"],
  "not-required": ["Not required", "plain"],
};

export const FINDINGS: Record<Finding["kind"], Record<Finding["state"], Phrase>> = {
  expects: { found: ["Conveyed", "good"], missing: ["Missing", "caution"], contradicted: ["Contradicted", "bad"] },
  rejects: {
    found: ["Wrongly claimed", "bad"],
    missing: ["Not claimed", "plain"],
    contradicted: ["Ruled out", "good"],
  },
};

export function markPhrase({ passed, referred }: MarkedItem): Phrase {
  if (referred) return ["Referred to you", "unknown"];
  return passed ? ["Passed", "good"] : ["Failed", "bad"];
}

export const itemIdOf = (criterionId: string): string => criterionId.slice(criterionId.indexOf("#") + 1);

/** Rounded down, so that a score just short of a mark never reads as having met it. */
export const scoreText = (score: number): string => (Math.floor(score * 100 + 1e-7) / 100).toFixed(2);

export function whyUnscored({ refusal }: UnscoredResponse): string {
  if (!refusal) return "Not scored: the grader could not be reached";
  const fault = refusal.code === "copyNotComprehension" ? "copied the policy" : "gave no single outcome";
  return `Refused: the answer to ${(refusal.criterionIds ?? [refusal.criterionId]).map(itemIdOf).join(", ")} ${fault}`;
}

/** How old an input was when the decision was made, against how old it was allowed to be. */
export function ageText({ asOf, boundSeconds }: InputRecord, decidedAt: string): string {
  if (asOf === null) return "no reading";
  const age = Date.parse(decidedAt) - Date.parse(asOf);
  const old = age < 1000 ? "current" : `${formatDuration(age)} old`;
  return boundSeconds ? `${old} (limit ${boundSeconds}s)` : old;
}

export const counted = (count: number, one: string, many = `${one}s`): string =>
  `${count.toLocaleString("en")} ${count === 1 ? one : many}`;

export const ROLE_NAMES = { supervisor: "supervisor", relyingParty: "relying party" } as const;
