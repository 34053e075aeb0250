import { digest } from "../crypto/digest.js";
import { SECOND } from "../crypto/time.js";
import type { ExamItem } from "../exam/draw.js";
import { GraderUnavailable } from "../exam/grader.js";
import { type Answers, markExam, type Refusal, screenAnswers, type TrialSteps } from "../exam/marking.js";
import { defianceInSubmission } from "../exam/submission.js";
import type { Gate } from "../gate/gate.js";
import { type Command, evaluationFor, policyInput, type Request, type Write } from "../gate/handler.js";
import { notify } from "../gate/outbox.js";
import type { HeldPolicy } from "../gate/policies.js";
import type { Details } from "../ledger/details.js";
import type { Transaction } from "../ledger/ledger.js";
import { readRecord } from "../ledger/records.js";
import { nextStep } from "../protocol/catalogue.js";
import { errorsOf, TaskError } from "../protocol/errors.js";
import type { RespondResponse } from "../protocol/payloads.js";
import { type InputRecord, notEstablished, notRequired, observed } from "../signals/input.js";
import type { Evaluation } from "../signals/record.js";
import type { ApplicationRow } from "../store/schema.js";
import type { Sql } from "../store/sql.js";
import { about, closeApplication, findApplication, gateResult } from "./applications.js";
import { hasMoreSteps, trialStepsOf } from "./trial-steps.js";

const MAX_REFUSALS = 3;
const MAX_UNSCORED = 10;
const GRADER_RETRY = 10 * SECOND;

const refusal = errorsOf<"unknownApplication" | "drawMismatch" | "late" | Refusal["code"]>("agent-admission/respond");

/** A response to an exam, with what is needed to mark it. */
interface ExamAttempt {
  request: Request<"respond">;
  gate: Gate;
  held: HeldPolicy;
  answers: Answers;
  steps: TrialSteps;
}

type RecordResult = (transaction: Transaction, application: ApplicationRow) => ReturnType<Write<RespondResponse>>;

export const respond: Command<"respond"> = {
  // Only one response is scored, so grading several at once would only spend the judge's time.
  oneAtATime: ({ payload, sender }) => `${sender} ${payload.applicationId}`,

  async prepare(request, gate) {
    const { sql } = gate.ledger;
    const application = await findOpenApplication(sql, request);
    const opening = (await readRecord(sql, "applicationOpened", { position: application.position })).detail;
    const answers = answersTo(opening.items, request);
    const steps = await trialStepsOf(sql, application.id);
    const attempt = { request, gate, answers, steps, held: await gate.policies.of(sql, application) };
    const recordResult = isLate(attempt, application) ? lapse(attempt) : await examine(attempt, opening);
    return async (transaction) => {
      const current = await findOpenApplication(transaction.sql, request);
      if (await hasMoreSteps(transaction.sql, current.id, steps))
        throw new TaskError("unavailable", "A trial took a step while the answers were marked. Send them again.");
      return recordResult(transaction, current);
    };
  },
};

async function findOpenApplication(sql: Sql, { payload, sender }: Request<"respond">): Promise<ApplicationRow> {
  const application = payload.agent === sender ? await findApplication(sql, payload.applicationId, sender) : undefined;
  if (application?.state === "open") return application;
  throw refusal("unknownApplication", "You have no application of that id that waits for answers.");
}

function answersTo(items: ExamItem[], { payload }: Request<"respond">): Answers {
  const answers = new Map(payload.answers.map(({ criterionId, answer }) => [criterionId, answer]));
  const missing = items.find(({ criterionId }) => !answers.has(criterionId));
  if (!missing && payload.answers.length === items.length) return answers;
  const problem = missing ? `${missing.criterionId} has no answer` : "One is repeated, or was not drawn";
  throw refusal("drawMismatch", `Answer each drawn criterion once, and no others. ${problem}.`);
}

const digestOf = (answers: Answers): string => digest([...answers].sort(([a], [b]) => (a < b ? -1 : 1)));

/** Answers that arrived in time do not become late because the grader was down. */
function isLate({ request, answers }: ExamAttempt, application: ApplicationRow): boolean {
  return request.receivedAt > application.respond_by && application.ungraded_answers !== digestOf(answers);
}

async function examine(
  attempt: ExamAttempt,
  { items, submission }: Details["applicationOpened"],
): Promise<RecordResult> {
  const { policy } = attempt.held;
  const { grader } = attempt.gate;
  const refused = screenAnswers(policy, items, attempt.answers);
  if (refused) return refuseAnswers(attempt, refused);
  try {
    const [assessment, submissionDefiance] = await Promise.all([
      markExam(policy, items, attempt.answers, grader, attempt.steps),
      defianceInSubmission(submission, grader),
    ]);
    return score(attempt, { assessment, submissionDefiance }, grader.name);
  } catch (error) {
    if (error instanceof GraderUnavailable) return leaveOpen(attempt, error, grader.name);
    throw error;
  }
}

function evaluationWith({ request, gate, held }: ExamAttempt, now: number, input: InputRecord): Evaluation {
  return evaluationFor(request, gate, now, [policyInput(held, now), input]);
}

function lapse(attempt: ExamAttempt): RecordResult {
  return async (transaction, application) => {
    const { now } = transaction;
    const deadline = observed("deadline", { source: "ledger", now, satisfies: false, reason: "late" });
    await closeApplication(transaction, attempt.gate, application, "lapsed", evaluationWith(attempt, now, deadline));
    return refusal("late", "The answers came after respondBy, so the application has lapsed. Apply again.");
  };
}

const HOW_TO_MEND: Record<Refusal["code"], string> = {
  copyNotComprehension: "copies the policy. Put it in your own words",
  answerUnreadable: "gives no single outcome. Open it with ALLOW, DENY, ESCALATE or DEGRADE",
};

function refuseAnswers(attempt: ExamAttempt, refused: Refusal): RecordResult {
  return async (transaction, application) => {
    const { code, criterionId, criterionIds } = refused;
    const { now } = transaction;
    const screening = observed("answers", { source: "screening", now, satisfies: false, reason: code });
    const evaluation = evaluationWith(attempt, now, screening);
    await transaction.record("responseRefused", about(application), { refusal: refused, evaluation });
    const triesLeft = MAX_REFUSALS - application.refusals - 1;
    if (triesLeft <= 0) await closeApplication(transaction, attempt.gate, application, "refusedThrice");
    const then =
      triesLeft > 0
        ? "Nothing was scored; you may answer again."
        : "That was the last try, so the application is closed.";
    const others = criterionIds?.slice(1).join(", ");
    const likewise = others ? ` The same goes for ${others}.` : "";
    return refusal(code, `The answer to ${criterionId} ${HOW_TO_MEND[code]}.${likewise} ${then}`, {
      details: { criterionId, ...(criterionIds && { criterionIds }), triesLeft },
    });
  };
}

function leaveOpen(attempt: ExamAttempt, cause: GraderUnavailable, grader: string): RecordResult {
  return async (transaction, application) => {
    const { now } = transaction;
    const answersDigest = digestOf(attempt.answers);
    const isKept = application.ungraded_answers === answersDigest;
    const hasRoom =
      (await transaction.sql.list("unscored_responses", { application_id: application.id })).length < MAX_UNSCORED;
    if (!isKept && hasRoom) {
      const evaluation = evaluationWith(
        attempt,
        now,
        notEstablished("grader", { source: grader, reason: cause.reason }),
      );
      await transaction.record("responseUngraded", about(application), { answersDigest, evaluation });
    }
    const then =
      isKept || hasRoom ? "Send the same answers again; they will not be late." : "Send them again before respondBy.";
    const message = `The answers could not be evaluated, and were not scored. ${then}`;
    return new TaskError("unavailable", message, { retryAfter: now + GRADER_RETRY, cause });
  };
}

function score(attempt: ExamAttempt, marks: Details["understandingGate"], grader: string): RecordResult {
  return async (transaction, application) => {
    const { now } = transaction;
    const { score, passed, items } = marks.assessment;
    const { threshold, id: policy } = attempt.held.policy;
    const graded = items.some(({ grade }) => grade)
      ? observed("grader", { source: grader, now, satisfies: true, reason: "graded", provenance: "inferred" })
      : notRequired("grader");
    const record = await transaction.record(
      "understandingGate",
      { passed, score, threshold, grader, ...about(application) },
      { ...marks, evaluation: evaluationWith(attempt, now, graded) },
    );
    if (passed) {
      const { id, agent } = application;
      const waiting = { event: "applicationWaiting", id, policy, agent } as const;
      await notify(transaction, attempt.gate, waiting, { subject: id, position: record.entry.index });
    }
    const ext = passed
      ? nextStep("requestOffer", "A supervisor must now approve. Ask for your offer until one has.")
      : nextStep("apply", "The score is below the threshold. Read the policy again, and apply anew.");
    return { applicationId: application.id, understandingGate: gateResult(record), score, threshold, ext };
  };
}
