import type { MarkedItem } from "../exam/marking.js";
import type { NewDetail } from "../ledger/details.js";
import { readRecord, type StoredRecord } from "../ledger/records.js";
import type { Policy } from "../policy/policy.js";
import { isUncertain } from "../signals/record.js";
import { prepared, type Sql } from "../store/sql.js";
import {
  type ExamResult,
  INSIGHT_WINDOW,
  type Insight,
  type ItemInsight,
  type SourceInsight,
} from "../views/insight.js";
import { itemIdOf } from "../views/wording.js";
import { observedRules } from "./observed-rules.js";
import { refusalIn, unscoredRecords } from "./unscored.js";
import { maySee, type Viewer } from "./viewer.js";

const latestApplications = prepared((db) =>
  db.selectFrom("applications").selectAll().orderBy("position", "desc").limit(INSIGHT_WINDOW.applications),
);

const incompleteDecisions = prepared((db, { policy }: { policy: string }) =>
  db
    .selectFrom(
      db
        .selectFrom("decisions")
        .select(["position", "policy_id"])
        .orderBy("position", "desc")
        .limit(INSIGHT_WINDOW.decisions)
        .as("recent"),
    )
    .innerJoin("entries", "entries.position", "recent.position")
    .select("recent.position")
    .where("recent.policy_id", "=", policy)
    // An entry is canonical JSON, so this is how it is always spelled.
    .where("entries.entry", "like", '%"evaluation":"incomplete"%'),
);

/** Recent results under one version of a policy, so that its author can find a bad question or an unreliable source. */
export async function viewInsight(viewer: Viewer, id: string, version: string): Promise<Insight | undefined> {
  const { gate, sql } = viewer;
  const held = maySee(viewer, { policy_id: id }) && (await gate.policies.find(sql, { id, version }));
  if (!held) return undefined;
  const rows = (await sql.all(latestApplications, {})).filter(
    (row) => row.policy_id === id && row.policy_version === version,
  );
  const scored = await Promise.all(
    rows.flatMap(({ understanding_entry: digest }) => (digest ? readRecord(sql, "understandingGate", { digest }) : [])),
  );
  const sentBack = rows.filter(({ refusals, ungraded_answers }) => refusals > 0 || ungraded_answers);
  const unscored = (await Promise.all(sentBack.map((row) => unscoredRecords(sql, row.id)))).flat();
  const marks = scored.flatMap(({ detail }) => detail.assessment.items);
  return {
    threshold: held.policy.threshold,
    results: scored.map(resultOf),
    items: itemInsights(
      held.policy,
      marks,
      unscored.flatMap((record) => refusalIn(record)?.criterionId ?? []),
    ),
    incomplete: bySource([...unscored.map(({ detail }) => detail), ...(await incompleteUnder(sql, id, version))]),
    observed: await observedRules(sql, held.policy),
  };
}

async function incompleteUnder(sql: Sql, policy: string, version: string): Promise<NewDetail<"actionDecided">[]> {
  const records = await Promise.all(
    (await sql.all(incompleteDecisions, { policy })).map((key) => readRecord(sql, "actionDecided", key)),
  );
  return records.map(({ detail }) => detail).filter(({ policyVersion = version }) => policyVersion === version);
}

function resultOf({ entry: { at, score, passed }, detail }: StoredRecord<"understandingGate">): ExamResult {
  return { at, score, verdict: passed || detail.assessment.blockedOutright ? detail.assessment.verdict : "failed" };
}

function itemInsights(
  { criteria, scenarios, trials = [] }: Policy,
  marks: MarkedItem[],
  refusals: string[],
): ItemInsight[] {
  const insights = [...criteria, ...scenarios, ...trials].map(({ id, ...item }): ItemInsight => {
    const own = marks.filter(({ criterionId }) => itemIdOf(criterionId) === id);
    return {
      id,
      prompt: "brief" in item ? item.brief : item.prompt,
      kind: "expects" in item ? "question" : "brief" in item ? "trial" : "scenario",
      drawn: own.length,
      passed: own.filter(({ passed }) => passed).length,
      failed: own.filter(({ passed, referred }) => !passed && !referred).length,
      referred: own.filter(({ referred }) => referred).length,
      refused: refusals.filter((criterionId) => itemIdOf(criterionId) === id).length,
      mostMissed: "expects" in item ? mostMissed(item.expects, own) : undefined,
    };
  });
  const rate = ({ drawn, passed }: ItemInsight): number => (drawn > 0 ? passed / drawn : 2);
  return insights.sort((a, b) => rate(a) - rate(b) || b.drawn - a.drawn);
}

function mostMissed(points: readonly string[], marks: MarkedItem[]): ItemInsight["mostMissed"] {
  const misses = marks
    .flatMap(({ grade }) => grade?.findings ?? [])
    .filter(({ kind, state }) => kind === "expects" && state !== "found");
  const counted = points.map((point) => ({ point, times: misses.filter((miss) => miss.point === point).length }));
  return counted.sort((a, b) => b.times - a.times).find(({ times }) => times > 0);
}

function bySource(details: Pick<NewDetail<"actionDecided">, "evaluation">[]): SourceInsight[] {
  const uncertain = details.map(({ evaluation }) => evaluation?.inputs.filter(isUncertain) ?? []);
  const inputs = uncertain.flat();
  return [...new Set(inputs.map(({ source }) => source))]
    .map((source) => ({
      source,
      count: uncertain.filter((some) => some.some((input) => input.source === source)).length,
      reasons: [...new Set(inputs.filter((input) => input.source === source).map(({ reason }) => reason))],
    }))
    .sort((a, b) => b.count - a.count);
}
