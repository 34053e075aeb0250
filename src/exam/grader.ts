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
  /** Present when a model graded. */
  judgement?: { model: string; promptDigest: string; rawVerdict: string };
}

export interface Grader {
  /** Published with the policy and recorded with each result, such as `built-in/1` or `judge/<model>`. */
  readonly name: string;
  /** Rejects with {@link GraderUnavailable} when it cannot tell: that is never a zero. */
  grade(question: OpenQuestion, answer: string): Promise<Grade>;
}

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
