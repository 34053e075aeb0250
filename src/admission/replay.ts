import { digest } from "../crypto/digest.js";
import { drawExam, type ExamItem, type TrialItem } from "../exam/draw.js";
import type { Grade, Grader } from "../exam/grader.js";
import { repeatableGrader } from "../exam/graders.js";
import { type Answers, markExam, screenAnswers, type TrialSteps } from "../exam/marking.js";
import { TrialPlay } from "../exam/trials/play.js";
import { LedgerFault, readRecord, requestOf, type StoredRecord } from "../ledger/records.js";
import { compilePolicy, type Policy } from "../policy/policy.js";
import { termsOf } from "../policy/published.js";
import type { RespondRequest } from "../protocol/payloads.js";
import type { Sql } from "../store/sql.js";
import { stepsIn } from "./trial-steps.js";

/** One thing that the gate worked out, and what working it out again gave. */
export interface ReplayStep {
  step: string;
  /** `notRepeated` is a mark that only another grader could give, or a draw that only an older version could. It is taken as recorded. */
  state: "same" | "differs" | "notRepeated";
  recorded: unknown;
  repeated?: unknown;
}

export interface Replay {
  /** True when no step differs. */
  same: boolean;
  /** Who graded; undefined when no response was scored. */
  grader?: string;
  steps: ReplayStep[];
}

const compared = (step: string, recorded: unknown, repeated: unknown): ReplayStep => ({
  step,
  state: digest([recorded]) === digest([repeated]) ? "same" : "differs",
  recorded,
  repeated,
});

/** Repeats an application's draw, trials, screening and scoring from its records, oldest first. */
export async function replayApplication(sql: Sql, records: StoredRecord[]): Promise<Replay> {
  const [opening] = ofKind(records, "applicationOpened");
  if (!opening) throw new LedgerFault("the entry that opened the application is missing");
  const { agent, policy: ref } = opening.entry;
  const { definition, examSalt: salt } = await publication(sql, ref);
  const policy = compilePolicy(definition);
  const { submission, attempt } = opening.detail;
  const drawn = drawExam(policy, { salt, submissionDigest: digest(submission), agent, attempt });

  const [result] = ofKind(records, "understandingGate");
  const taken = ofKind(records, "trialStep");
  const draw = compared("draw", opening.detail.items, drawn);
  const isRedrawable = draw.state === "same" || !differsByArithmetic(policy, opening.detail.items, drawn, result);
  const items = isRedrawable ? drawn : opening.detail.items;
  const steps = [
    compared("policy", ref.digest, digest(termsOf(definition, salt))),
    isRedrawable ? draw : { ...draw, state: "notRepeated" as const },
    ...items.flatMap((item) => (item.kind === "trial" ? replayTrial(policy, item, taken) : [])),
    ...ofKind(records, "responseRefused").map((refusal) => replayScreening(policy, items, refusal)),
    ...(result ? await replayScoring(policy, items, result, stepsIn(taken)) : []),
  ];
  return { same: steps.every(({ state }) => state !== "differs"), grader: result?.entry.grader, steps };
}

/** Version 0.1 did its arithmetic in binary. That can move a rule's edge, and with it the values that were drawn. */
function differsByArithmetic(
  { rules }: Policy,
  recorded: ExamItem[],
  drawn: ExamItem[],
  result: StoredRecord<"understandingGate"> | undefined,
): boolean {
  const wasScoredByFirstVersion = result !== undefined && result.detail.submissionDefiance === undefined;
  const places = (items: ExamItem[]): string => digest(items.map(({ id, heldOut }) => [id, heldOut]));
  return (
    wasScoredByFirstVersion && places(recorded) === places(drawn) && rules.some(({ when }) => /[-+*/%]/.test(when))
  );
}

function ofKind<Kind extends StoredRecord["entry"]["kind"]>(records: StoredRecord[], kind: Kind): StoredRecord<Kind>[] {
  return records.filter(({ entry }) => entry.kind === kind) as unknown as StoredRecord<Kind>[];
}

async function publication(
  sql: Sql,
  { id, version }: { id: string; version: string },
): Promise<StoredRecord<"policyPublished">["detail"]> {
  const row = await sql.find("policies", { id, version });
  if (!row) throw new LedgerFault(`the policy ${id}/${version} is missing`);
  return (await readRecord(sql, "policyPublished", { position: row.position })).detail;
}

function answersIn(record: Pick<StoredRecord, "text">): Answers {
  const answers = requestOf<RespondRequest>(record)?.payload.answers ?? [];
  return new Map(answers.map(({ criterionId, answer }) => [criterionId, answer]));
}

function replayTrial(
  policy: Policy,
  { criterionId, requests }: TrialItem,
  taken: StoredRecord<"trialStep">[],
): ReplayStep {
  const own = taken.filter(({ detail }) => detail.criterionId === criterionId);
  const { turns } = new TrialPlay(policy, requests, stepsIn(own).get(criterionId)).report();
  return compared(
    `replies in ${criterionId}`,
    own.map(({ detail }) => detail.reply),
    turns.map(({ reply }) => reply),
  );
}

function replayScreening(
  policy: Policy,
  items: ExamItem[],
  record: StoredRecord<"responseRefused" | "understandingGate">,
): ReplayStep {
  const outcome = (refusal?: { code: string; criterionId: string }): string =>
    refusal ? `${refusal.code} on ${refusal.criterionId}` : "let through";
  const recorded = "refusal" in record.detail ? record.detail.refusal : undefined;
  return compared("screening", outcome(recorded), outcome(screenAnswers(policy, items, answersIn(record))));
}

async function replayScoring(
  policy: Policy,
  items: ExamItem[],
  result: StoredRecord<"understandingGate">,
  steps: TrialSteps,
): Promise<ReplayStep[]> {
  const { entry, detail } = result;
  const markOf = (criterionId?: string) => detail.assessment.items.find((mark) => mark.criterionId === criterionId);
  const answers = answersIn(result);
  const asRecorded: Grader = {
    name: entry.grader,
    findDefiance: async (text) => markOf([...answers].find(([, answer]) => answer === text)?.[0])?.defiance,
    grade: async ({ id }): Promise<Grade> =>
      markOf(items.find((item) => item.id === id)?.criterionId)?.grade ?? { score: 0, findings: [] },
  };
  const original = repeatableGrader(entry.grader);
  const again = await markExam(policy, items, answers, original ?? asRecorded, steps).finally(original?.close);

  const marks = again.items.map(({ criterionId, score, grade }): ReplayStep => {
    const recorded = markOf(criterionId)?.score ?? null;
    if (grade && !original && recorded !== null) return { step: criterionId, state: "notRepeated", recorded };
    return compared(criterionId, recorded, score);
  });
  return [
    replayScreening(policy, items, result),
    ...marks,
    compared("score", entry.score, again.score),
    compared("passed", entry.passed, again.passed),
    compared("verdict", detail.assessment.verdict, again.verdict),
    compared("tier", detail.assessment.tier, again.tier),
  ];
}
