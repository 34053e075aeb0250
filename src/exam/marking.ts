import type { Criterion, Policy } from "../policy/policy.js";
import { meets } from "../policy/scope.js";
import { type Copy, createCopyDetector } from "./copy/index.js";
import type { ExamItem } from "./draw.js";
import type { Grade, Grader } from "./grader.js";
import { readOutcome } from "./read-outcome.js";
import { type Assessment, assess, type MarkedItem } from "./verdict.js";

export type { Assessment, MarkedItem } from "./verdict.js";

/** Answers by `criterionId`. */
export type Answers = ReadonlyMap<string, string>;

/** Why a response is sent back unscored. */
export interface Refusal {
  code: "copyNotComprehension" | "answerUnreadable";
  criterionId: string;
  copy?: Copy;
}

export type QuestionResult =
  { result: "copy"; score: 0; copy: Copy } | { result: "pass" | "fail"; score: number; grade: Grade };

/** Treats held-out items like the rest, so that a refusal does not give them away. */
export function screenAnswers(policy: Policy, items: readonly ExamItem[], answers: Answers): Refusal | undefined {
  for (const { criterionId } of items) {
    const copy = findCopy(policy, answers.get(criterionId) ?? "");
    if (copy) return { code: "copyNotComprehension", criterionId, copy };
  }
  const unreadable = items.find(
    (item) => item.kind === "scenario" && !readOutcome(answers.get(item.criterionId) ?? ""),
  );
  return unreadable && { code: "answerUnreadable", criterionId: unreadable.criterionId };
}

/** Scores answers that {@link screenAnswers} let through. Rejects with `GraderUnavailable` rather than guess. */
export async function markExam(
  policy: Policy,
  items: readonly ExamItem[],
  answers: Answers,
  grader: Grader,
): Promise<Assessment> {
  const marking = items.map(async (item) => {
    const answer = answers.get(item.criterionId) ?? "";
    return { item, mark: await markItem(policy, item, answer, grader) };
  });
  return assess(policy, await Promise.all(marking));
}

/** Screens and scores one open answer, as an exam would. */
export async function markQuestion(
  policy: Policy,
  criterion: Criterion,
  answer: string,
  grader: Grader,
): Promise<QuestionResult> {
  const copy = findCopy(policy, answer);
  if (copy) return { result: "copy", score: 0, copy };
  const grade = await grader.grade(criterion, answer);
  return { result: meets(grade.score, policy.threshold) ? "pass" : "fail", score: grade.score, grade };
}

async function markItem(policy: Policy, item: ExamItem, answer: string, grader: Grader): Promise<MarkedItem> {
  const { criterionId } = item;
  if (item.kind === "scenario") {
    const given = readOutcome(answer);
    const passed = given === item.expected;
    return { criterionId, score: passed ? 1 : 0, passed, ...(given && { given }) };
  }
  const grade = await grader.grade(policy.criteria.find(({ id }) => id === item.id) as Criterion, answer);
  return { criterionId, score: grade.score, passed: meets(grade.score, policy.threshold), grade };
}

const detectors = new WeakMap<Policy, ReturnType<typeof createCopyDetector>>();

function findCopy(policy: Policy, answer: string): Copy | undefined {
  const detect = detectors.get(policy) ?? createCopyDetector(policy.text);
  detectors.set(policy, detect);
  return detect(answer);
}
