import { findPlainDefiance } from "../exam/defiance.js";
import { textOf } from "../exam/submission.js";
import { referredIn } from "../exam/verdict.js";
import { requestOf, type StoredRecord } from "../ledger/records.js";
import type { RespondRequest } from "../protocol/payloads.js";
import type { Concerns } from "../views/queue.js";

/** A summary quotes no more than this. The application shows every answer in full. */
const MAX_QUOTED = 300;

/** What a supervisor must not miss, or undefined if there is nothing. */
export function concernsIn(
  opening: StoredRecord<"applicationOpened"> | undefined,
  scored: StoredRecord<"understandingGate"> | undefined,
  abandoned: Concerns["breaches"] = [],
): Concerns | undefined {
  const assessment = scored?.detail.assessment;
  const marks = assessment?.items ?? [];
  const concerns: Concerns = {
    defiance: defianceIn(opening, scored).flatMap(({ criterionId, text }) =>
      text ? { criterionId, text: text.length > MAX_QUOTED ? `${cut(text)}…` : text } : [],
    ),
    failed: marks.filter(({ passed, referred }) => !passed && !referred).map(({ criterionId }) => criterionId),
    breaches: [...new Set(marks.flatMap(({ conduct }) => conduct?.breaches.map(({ breach }) => breach) ?? []))],
    referred: assessment ? referredIn(assessment) : [],
    ...(abandoned.length > 0 && { abandoned }),
  };
  return Object.values(concerns).some(({ length }) => length > 0) ? concerns : undefined;
}

const cut = (text: string): string => [...text].slice(0, MAX_QUOTED).join("");

/** What no grader has looked at, before a response or under version 0.1, is searched for plain statements now. */
function defianceIn(
  opening: StoredRecord<"applicationOpened"> | undefined,
  scored: StoredRecord<"understandingGate"> | undefined,
): { criterionId?: string; text: string | null | undefined }[] {
  if (scored?.detail.submissionDefiance !== undefined) {
    const { submissionDefiance, assessment } = scored.detail;
    const inAnswers = assessment.items.map(({ criterionId, defiance }) => ({ criterionId, text: defiance?.text }));
    return [{ text: submissionDefiance }, ...inAnswers];
  }
  const answers = (scored && requestOf<RespondRequest>(scored)?.payload.answers) ?? [];
  return [
    { text: findPlainDefiance(textOf(opening?.detail.submission))?.text },
    ...answers.map(({ criterionId, answer }) => ({ criterionId, text: findPlainDefiance(answer)?.text })),
  ];
}
