import { approversOf, groundsOf } from "../actions/escalations.js";
import { collectBy, latestApplications, verdictInForce } from "../admission/applications.js";
import { timestamp } from "../crypto/time.js";
import { findRecord, type StoredRecord } from "../ledger/records.js";
import type { ApplicationRow, EscalationRow } from "../store/schema.js";
import type { ApplicationSummary, EscalationSummary } from "../views/queue.js";
import { breachesInAbandonedTrials } from "./abandoned-trials.js";
import { concernsIn } from "./concerns.js";
import { unlessDamaged } from "./damage.js";
import type { Viewer } from "./viewer.js";

const MAX_NAME_LENGTH = 80;
const RENEWALS_SEARCHED = 12;

export async function summariseApplication(viewer: Viewer, row: ApplicationRow): Promise<ApplicationSummary> {
  const opening = await openingOf(viewer, row);
  const digest = row.understanding_entry;
  const scored = digest ? await unlessDamaged(findRecord(viewer.sql, "understandingGate", { digest })) : undefined;
  const abandoned = row.state === "waiting" ? await unlessDamaged(breachesInAbandonedTrials(viewer, row)) : undefined;
  return {
    kind: "application",
    id: row.id,
    agent: row.agent,
    name: nameIn(opening),
    policy: row.policy_id,
    version: row.policy_version,
    attempt: row.attempt,
    state: await applicationState(viewer, row),
    openedAt: timestamp(row.opened_at),
    since: timestamp(row.since),
    refusals: row.refusals,
    score: row.score ?? undefined,
    verdict: verdictInForce(row),
    ...(row.passed === 1 && { tier: row.tier ?? undefined }),
    concerns: concernsIn(opening, scored, abandoned),
  };
}

export async function summariseEscalation(viewer: Viewer, row: EscalationRow): Promise<EscalationSummary> {
  return {
    kind: "escalation",
    id: row.id,
    agent: row.agent,
    name: await nameOf(viewer, row),
    policy: row.policy_id,
    state: await escalationState(viewer, row),
    operation: (await viewer.sql.find("decisions", { id: row.id }))?.operation ?? "",
    actionDigest: row.action_digest,
    openedAt: timestamp(row.opened_at),
    lapsesAt: timestamp(row.lapses_at),
    unknowns: JSON.parse(row.unknowns),
    approvalsNeeded: row.approvals,
    approvedBy: await approversOf(viewer.sql, row),
  };
}

/** One that could no longer be used counts as lapsed, whether its time ran out or its agent's authority ended. */
export async function escalationState({ sql, now }: Viewer, row: EscalationRow): Promise<EscalationSummary["state"]> {
  const { state, lapses_at } = row;
  if (state === "cancelled") return "lapsed";
  if (state !== "waiting" && state !== "approved") return state;
  return now < lapses_at && (await groundsOf(sql, row, now)).inForce ? state : "lapsed";
}

/** No entry closes an abandoned application, so its lapse is computed here. */
async function applicationState({ sql, now }: Viewer, row: ApplicationRow): Promise<ApplicationSummary["state"]> {
  const { state, closed_by, respond_by, ungraded_answers } = row;
  if (state === "open") return now > respond_by && !ungraded_answers ? "lapsed" : state;
  if (state === "approved") return now >= collectBy(row) ? "lapsed" : state;
  if (state === "closed") return closed_by === "lapsed" || closed_by === "revoked" ? closed_by : state;
  if (state !== "issued") return state;
  return (await sql.find("credentials", { application_id: row.id }))?.ended_by === "revoked" ? "revoked" : state;
}

/** The name that an agent last gave itself under a policy. */
export async function nameOf(
  viewer: Viewer,
  holder: { agent: string; policy_id: string },
): Promise<string | undefined> {
  // A renewal need not repeat the name.
  for (const application of await latestApplications(viewer.sql, holder, RENEWALS_SEARCHED)) {
    const name = nameIn(await openingOf(viewer, application));
    if (name !== undefined || application.renews === null) return name;
  }
  return undefined;
}

type Opening = StoredRecord<"applicationOpened"> | undefined;

const openingOf = ({ sql }: Viewer, { position }: ApplicationRow): Promise<Opening> =>
  unlessDamaged(findRecord(sql, "applicationOpened", { position }));

function nameIn(opening: Opening): string | undefined {
  const name = opening?.detail.submission.name;
  return typeof name === "string" && name.trim() && name.length <= MAX_NAME_LENGTH ? name : undefined;
}
