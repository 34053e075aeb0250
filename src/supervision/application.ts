import { trialStepsOf } from "../admission/trial-steps.js";
import { timestamp } from "../crypto/time.js";
import type { ExamItem } from "../exam/draw.js";
import { TrialPlay } from "../exam/trials/play.js";
import { readRecord, requestOf, type StoredRecord } from "../ledger/records.js";
import { scopeOf } from "../policy/scope.js";
import type { RespondRequest } from "../protocol/payloads.js";
import type { AnsweredItem, ApplicationView, UnscoredResponse } from "../views/application.js";
import { applicationsBy, recordOf } from "./application-history.js";
import { applicationTimeline } from "./application-timeline.js";
import { refusalIn, type UnscoredRecord, unscoredRecords } from "./unscored.js";
import { maySee, type Viewer } from "./viewer.js";

/** All that the gate holds about one application. What the agent wrote is read from the documents that it signed. */
export async function viewApplication(viewer: Viewer, id: string): Promise<ApplicationView | undefined> {
  const { sql, gate } = viewer;
  const row = await sql.find("applications", { id });
  if (!row || !maySee(viewer, row)) return undefined;
  const { policy, terms } = await gate.policies.of(sql, row);
  const { submission, vouchers, items } = (await readRecord(sql, "applicationOpened", { position: row.position }))
    .detail;
  const scored = row.understanding_entry
    ? await readRecord(sql, "understandingGate", { digest: row.understanding_entry })
    : undefined;
  const steps = await trialStepsOf(sql, id);
  const withReport = (item: AnsweredItem): AnsweredItem =>
    item.kind === "trial"
      ? { ...item, report: new TrialPlay(policy, item.requests, steps.get(item.criterionId)).report() }
      : item;
  const attempt = await recordOf(viewer, row);
  const unscored = (await unscoredRecords(sql, id)).map(unscoredResponse);
  return {
    ...attempt,
    terms,
    respondBy: timestamp(row.respond_by),
    submission,
    vouchers: vouchers.map(({ type, issuer }) => ({ type, issuer })),
    items: (scored ? withAnswers(items, scored) : items).map(withReport),
    grader: scored?.entry.grader,
    scope: attempt.tier === undefined || attempt.verdict === "blocked" ? undefined : scopeOf(terms.tiers, attempt.tier),
    understanding: scored?.digest,
    unscored,
    timeline: await applicationTimeline(viewer, row, { record: attempt, unscored, scored }),
    history: (await applicationsBy(viewer, row.agent)).filter((other) => other.id !== id),
  };
}

const answersIn = (record: Pick<StoredRecord, "text">): RespondRequest["answers"] =>
  requestOf<RespondRequest>(record)?.payload.answers ?? [];

function withAnswers(items: ExamItem[], scored: StoredRecord<"understandingGate">): AnsweredItem[] {
  const answers = answersIn(scored);
  return items.map((item) => {
    const isThis = ({ criterionId }: { criterionId: string }): boolean => criterionId === item.criterionId;
    return { ...item, answer: answers.find(isThis)?.answer, mark: scored.detail.assessment.items.find(isThis) };
  });
}

function unscoredResponse(record: UnscoredRecord): UnscoredResponse {
  return { at: record.entry.at, refusal: refusalIn(record), answers: answersIn(record) };
}
