import { verdictInForce } from "../admission/applications.js";
import { timestamp } from "../crypto/time.js";
import { findRecord } from "../ledger/records.js";
import type { ApplicationRow, EscalationRow } from "../store/schema.js";
import type { ApplicationSummary, EscalationSummary } from "../views/queue.js";
import { breachesInAbandonedTrials } from "./abandoned-trials.js";
import { applicationStates, replacedBy } from "./application-state.js";
import { concernsIn } from "./concerns.js";
import { unlessDamaged } from "./damage.js";
import { sameActionRefused } from "./earlier-refusals.js";
import { progressOf } from "./escalation-state.js";
import { nameOf, namesOf, openingOf } from "./names.js";
import type { Viewer } from "./viewer.js";

export async function summariseApplication(viewer: Viewer, row: ApplicationRow): Promise<ApplicationSummary> {
  const opening = await openingOf(viewer, row);
  const digest = row.understanding_entry;
  const scored = digest ? await unlessDamaged(findRecord(viewer.sql, "understandingGate", { digest })) : undefined;
  const abandoned = row.state === "waiting" ? await unlessDamaged(breachesInAbandonedTrials(viewer, row)) : undefined;
  const { state, present } = await applicationStates(viewer, row);
  return {
    kind: "application",
    id: row.id,
    agent: row.agent,
    ...(await namesOf(viewer, row, opening)),
    policy: row.policy_id,
    version: row.policy_version,
    attempt: row.attempt,
    state,
    present,
    decided: row.approved === null ? undefined : row.approved ? "approved" : "denied",
    openedAt: timestamp(row.opened_at),
    since: timestamp(row.since),
    refusals: row.refusals,
    score: row.score ?? undefined,
    verdict: verdictInForce(row),
    ...(row.passed === 1 && { tier: row.tier ?? undefined }),
    concerns: concernsIn(opening, scored, abandoned),
    replaces: await unlessDamaged(replacedBy(viewer, row, present)),
  };
}

export async function summariseEscalation(viewer: Viewer, row: EscalationRow): Promise<EscalationSummary> {
  return {
    kind: "escalation",
    id: row.id,
    agent: row.agent,
    name: await nameOf(viewer, row),
    policy: row.policy_id,
    ...(await progressOf(viewer, row)),
    operation: (await viewer.sql.find("decisions", { id: row.id }))?.operation ?? "",
    actionDigest: row.action_digest,
    openedAt: timestamp(row.opened_at),
    lapsesAt: timestamp(row.lapses_at),
    unknowns: JSON.parse(row.unknowns),
    approvalsNeeded: row.approvals,
    refusedBefore: row.state === "waiting" ? (await sameActionRefused(viewer, row)).length > 0 : undefined,
  };
}
