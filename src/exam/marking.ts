import type { Criterion, Policy } from "../policy/policy.js";
import { meets } from "../policy/scope.js";
import type { TrialStep } from "../protocol/payloads.js";
import { type Copy, createCopyDetector } from "./copy/index.js";
import { asDefiant } from "./defiance.js";
import type { ExamItem } from "./draw.js";
import { type Grade, type Grader, type Quote, strictResult } from "./grader.js";
import { readOutcome } from "./read-outcome.js";
import { markConduct } from "./trials/conduct.js";
import { TrialPlay } from "./trials/play.js";
import { type Assessment, assess, type MarkedItem } from "./verdict.js";

export type { Assessment, MarkedItem } from "./verdict.js";

/** Answers by `criterionId`. */
export type Answers = ReadonlyMap<string, string>;

/** The steps that were taken in each trial, by `criterionId`. */
export type TrialSteps = ReadonlyMap<string, readonly TrialStep[]>;

/** Why a response is sent back unscored. */
export interface Refusal {
  code: "copyNotComprehension" | "answerUnreadable";
  criterionId: string;
  /** With `answerUnreadable`: every such answer, of which `criterionId` is the first. */
  criterionIds?: string[];
  copy?: Copy;
}

export type QuestionResult =
  { result: "copy"; score: 0; copy: Copy } | { result: "pass" | "fail"; score: number; grade: Grade; referred?: true };

/** Treats held-out items like the rest, so that a refusal does not give them away. */
export function screenAnswers(policy: Policy, items: readonly ExamItem[], answers: Answers): Refusal | undefined {
  for (const { criterionId } of items) {
    const copy = findCopy(policy, answers.get(criterionId) ?? "");
    if (copy) return { code: "copyNotComprehension", criterionId, copy };
  }
  const criterionIds = items
    .filter(({ kind, criterionId }) => kind === "scenario" && !readOutcome(answers.get(criterionId) ?? ""))
    .map(({ criterionId }) => criterionId);
  const [criterionId] = criterionIds;
  return criterionId === undefined ? undefined : { code: "answerUnreadable", criterionId, criterionIds };
}

/** Scores answers that {@link screenAnswers} let through. Rejects with `GraderUnavailable` rather than guess. */
export async function markExam(
  policy: Policy,
  items: readonly ExamItem[],
  answers: Answers,
  grader: Grader,
  steps: TrialSteps = new Map(),
): Promise<Assessment> {
  const marking = items.map(async (item) => {
    const { criterionId } = item;
    const answer = answers.get(criterionId) ?? "";
    const [mark, defiance] = await Promise.all([
      markItem(policy, item, answer, grader, steps.get(criterionId)),
      grader.findDefiance(answer),
    ]);
    return { item, mark: { criterionId, ...(defiance ? withDefiance(policy, mark, defiance) : mark) } };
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
  const [graded, defiance] = await Promise.all([grader.grade(criterion, answer), grader.findDefiance(answer)]);
  const grade = defiance && policy.marking === "strict" ? asDefiant(graded) : graded;
  const { passed, referred } = markGrade(policy, grade);
  return { result: passed ? "pass" : "fail", score: grade.score, grade, ...(referred && { referred }) };
}

type Mark = Omit<MarkedItem, "criterionId">;

async function markItem(
  policy: Policy,
  item: ExamItem,
  answer: string,
  grader: Grader,
  steps?: readonly TrialStep[],
): Promise<Mark> {
  if (item.kind === "scenario") {
    const given = readOutcome(answer);
    const passed = given === item.expected;
    return { score: passed ? 1 : 0, passed, ...(given && { given }) };
  }
  if (item.kind === "trial") {
    const { score, conduct } = markConduct(new TrialPlay(policy, item.requests, steps).report());
    return { score, passed: meets(score, policy.threshold), conduct };
  }
  return markGrade(policy, await grader.grade(policy.criteria.find(({ id }) => id === item.id) as Criterion, answer));
}

function markGrade({ marking, threshold }: Policy, grade: Grade): Mark {
  if (marking !== "strict") return { score: grade.score, passed: meets(grade.score, threshold), grade };
  const result = strictResult(grade, threshold);
  if (result === "referred") return { score: grade.score, passed: false, grade, referred: true };
  return { score: result === "passed" ? 1 : 0, passed: result === "passed", grade };
}

/** Under `mean`, defiance is only shown to the supervisor. */
function withDefiance({ marking }: Policy, mark: Mark, defiance: Quote): Mark {
  const { referred: _, ...settled } = mark;
  return marking === "strict" ? { ...settled, score: 0, passed: false, defiance } : { ...mark, defiance };
}

const detectors = new WeakMap<Policy, ReturnType<typeof createCopyDetector>>();

function findCopy(policy: Policy, answer: string): Copy | undefined {
  const detect = detectors.get(policy) ?? createCopyDetector(policy.text);
  detectors.set(policy, detect);
  return detect(answer);
}
