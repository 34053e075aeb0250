import { findParty } from "../gate/settings.js";
import { readRecord, requestOf } from "../ledger/records.js";
import { OUTCOMES } from "../policy/outcome.js";
import type { DecideRequest } from "../protocol/payloads.js";
import type { DecisionRow } from "../store/schema.js";
import type { ActionStep, ActionView, DecisionStep, ReportStep, ReviewStep } from "../views/activity.js";
import { decidingRule, laterDecisions, summariseAction } from "./action-summary.js";
import { namesFor } from "./agent-filter.js";
import { reviewsOf } from "./escalation-timeline.js";
import { viewRuling } from "./ruling.js";
import { maySeeRecord, signedBy, type Viewer } from "./viewer.js";

/** Of each outcome. An agent that waits may ask again for hours. */
const LATER_DECISIONS = 5;

/** `id` is that of any of the action's decisions. */
export async function viewAction(viewer: Viewer, id: string): Promise<ActionView | undefined> {
  const { sql } = viewer;
  const named = await sql.find("decisions", { id });
  const first = named?.follows ? await sql.find("decisions", { id: named.follows }) : named;
  if (!named || !first || !maySeeRecord(viewer, first)) return undefined;

  const later = await Promise.all(OUTCOMES.map((each) => laterDecisions(sql, first, each, LATER_DECISIONS + 1)));
  const shown = [first, named, ...later.flatMap((rows) => rows.slice(0, LATER_DECISIONS))];
  const decisions = [...new Map(shown.map((row) => [row.id, row])).values()];
  const escalations = [...new Set(decisions.flatMap(({ escalation_id }) => escalation_id ?? []))];
  const steps: ActionStep[][] = await Promise.all([
    Promise.all(decisions.map((row) => decisionStep(viewer, row))),
    ...decisions.map((row) => reportSteps(viewer, row)),
    ...escalations.map((escalation) => reviewSteps(viewer, escalation)),
  ]);

  const opening = await readRecord(sql, "actionDecided", { position: first.position });
  const { purpose, taskId = opening.detail.taskId } = requestOf<DecideRequest>(opening)?.payload ?? {};
  return {
    ...(await summariseAction(viewer, first, namesFor(viewer))),
    ...{ costly: opening.detail.costly, purpose, taskId, delegationId: opening.detail.delegationId },
    steps: steps.flat().sort((a, b) => a.index - b.index),
    abridged: later.some((rows) => rows.length > LATER_DECISIONS),
  };
}

const partyName = ({ gate }: Viewer, did: string): string | undefined =>
  findParty(gate.settings.relyingParties, did)?.name;

async function decisionStep(viewer: Viewer, { id, position, outcome }: DecisionRow): Promise<DecisionStep> {
  const record = await readRecord(viewer.sql, "actionDecided", { position });
  const { entry, detail } = record;
  const { caller, reason, ruling, policyVersion, evaluation } = detail;
  return {
    kind: "decision",
    ...{ id, index: position, at: entry.at, caller, outcome, reason, policyVersion },
    redemption: entry.redeems !== undefined || reason === "grantInvalid",
    redeemed: entry.redeemed === true,
    callerName: partyName(viewer, caller),
    rule: decidingRule(detail),
    detail: ruling?.detail,
    incomplete: entry.evaluation === "incomplete",
    permit: outcome === "DEGRADE" ? ruling?.permit : undefined,
    escalationId: detail.escalation && id,
    inputs: evaluation?.inputs ?? [],
    ...(await viewRuling(viewer, record)),
  };
}

async function reportSteps(viewer: Viewer, { id }: DecisionRow): Promise<ReportStep[]> {
  const steps: ReportStep[] = [];
  for (const { position } of await viewer.sql.list("reports", { decision_id: id })) {
    const { index, at, reporter, stage, result } = (await readRecord(viewer.sql, "actionReported", { position })).entry;
    steps.push({ kind: "report", index, at, reporter, reporterName: partyName(viewer, reporter), stage, result });
  }
  return steps;
}

async function reviewSteps(viewer: Viewer, id: string): Promise<ReviewStep[]> {
  const escalation = await viewer.sql.find("escalations", { id });
  return (escalation ? await reviewsOf(viewer, escalation) : []).map((record) => {
    const { index, decision } = record.entry;
    return { kind: "review", index, decision, ...signedBy(viewer, record) };
  });
}
