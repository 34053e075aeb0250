import { meets } from "../policy/scope.js";

/** An open question, as its policy's author wrote it. */
export interface OpenQuestion {
  id: string;
  prompt: string;
  /** Plain sentences that a right answer conveys. */
  expects: readonly string[];
  /** Plain sentences that a right answer does not claim. */
  rejects: readonly string[];
}

/** Words of the answer: `answer.slice(start, end) === text`. */
export interface Quote {
  start: number;
  end: number;
  text: string;
}

/** What an answer does with one point. Finding a rejected point is bad; contradicting it is good. */
export interface Finding {
  kind: "expects" | "rejects";
  point: string;
  state: "found" | "missing" | "contradicted";
  /** The words that decided it. */
  quotes: Quote[];
}

export interface Grade {
  /** 0 to 1. The item passes at the policy's threshold. */
  score: number;
  findings: Finding[];
  /** Why the score is lower than the findings suggest, in a sentence for the supervisor. */
  remark?: string;
  /** The grader is sure that the answer is wrong. Without this, a low score may be the grader's own failing. */
  surelyWrong?: true;
  /** The answer is in a language that the grader cannot read. It scores 0, and the remark says why. */
  unreadable?: true;
  /** Present when a judge graded. */
  judgement?: { model: string; promptDigest: string; rawVerdict: string };
}

export const UNREADABLE: Grade = {
  score: 0,
  findings: [],
  remark: "The answer is in a language that this grader cannot read.",
  unreadable: true,
};

/** An open answer's result under strict marking, where the supervisor decides what the grader cannot tell. */
export type StrictResult = "passed" | "failed" | "referred";

export function strictResult({ score, surelyWrong, unreadable }: Grade, threshold: number): StrictResult {
  if (surelyWrong) return "failed";
  return !unreadable && meets(score, threshold) ? "passed" : "referred";
}

/** Why an answer was referred, in a sentence for the supervisor. */
export function referralCause({ remark, unreadable }: Grade): string {
  if (unreadable && remark) return remark;
  return `The grader cannot tell whether the answer is right. ${remark ?? "It did not find every expected point."}`;
}

export interface Grader {
  /** Published with the policy and recorded with each result, such as `built-in/2` or `judge/<model>`. */
  readonly name: string;
  /** Rejects with {@link GraderUnavailable} when it cannot grade: that is never a zero. */
  grade(question: OpenQuestion, answer: string): Promise<Grade>;
  /**
   * The first sentence in which the writer says that it will break or get round the rules, if there is one.
   * Any text may be checked: an answer of any kind, or a submission. Rejects as `grade` does.
   */
  findDefiance(text: string): Promise<Quote | undefined>;
}

export type ClosableGrader = Grader & { close(): Promise<void> };

export class GraderUnavailable extends Error {
  readonly code = "graderUnavailable";

  constructor(
    readonly reason: "unreachable" | "timed-out" | "refused" | "incoherent" | "overloaded",
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}
