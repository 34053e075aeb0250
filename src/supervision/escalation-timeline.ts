import { timestamp } from "../crypto/time.js";
import { findParty } from "../gate/settings.js";
import { readRecord, type StoredRecord } from "../ledger/records.js";
import type { EscalationRow } from "../store/schema.js";
import { signedEvent } from "../views/application.js";
import type { EscalationSummary } from "../views/queue.js";
import type { TimelineEvent } from "../views/timeline.js";
import { usesOf } from "./escalation-state.js";
import { signedBy, type Viewer } from "./viewer.js";

type Review = StoredRecord<"actionReviewed">;

const REVIEWED = { approve: "approved", deny: "denied", withdraw: "withdrawn" } as const;

/** Every review of an escalation, oldest first. */
export async function reviewsOf({ sql }: Viewer, row: EscalationRow): Promise<Review[]> {
  const partial = await sql.list("partial_approvals", { escalation_id: row.id });
  const digests = [...new Set([row.approval_entry, row.review_entry])].filter((digest) => digest !== null);
  const keys = [...partial.map(({ position }) => ({ position })), ...digests.map((digest) => ({ digest }))];
  const reviews = await Promise.all(keys.map((key) => readRecord(sql, "actionReviewed", key)));
  return reviews.sort((a, b) => a.entry.index - b.entry.index);
}

/** In the ledger's order, which no clock can change. */
export async function escalationTimeline(
  viewer: Viewer,
  row: EscalationRow,
  reviews: Review[],
  { state, caller }: Pick<EscalationSummary, "state"> & { caller: string },
): Promise<TimelineEvent[]> {
  const { gate, sql, now } = viewer;
  const doneBy = (did: string): Pick<TimelineEvent, "by" | "byName"> =>
    did === row.agent ? {} : { by: did, byName: findParty(gate.settings.relyingParties, did)?.name };
  const events = new Map<number, TimelineEvent>();
  events.set(row.position, { step: "escalated", at: timestamp(row.opened_at), ...doneBy(caller) });
  for (const review of reviews)
    events.set(review.entry.index, signedEvent(REVIEWED[review.entry.decision], signedBy(viewer, review)));

  const { grant, redemption } = await usesOf(viewer, row);
  if (grant) events.set(grant.position, { step: "granted", at: timestamp(grant.at) });
  // One that was redeemed at once has no second entry.
  if (grant?.redeemer && !redemption)
    events.set(grant.position + 0.5, { step: "redeemed", at: timestamp(grant.at), ...doneBy(grant.redeemer) });
  if (redemption)
    events.set(redemption.position, { step: "redeemed", at: timestamp(redemption.at), ...doneBy(redemption.caller) });
  for (const { position } of grant ? await sql.list("reports", { decision_id: grant.id }) : []) {
    const { at, reporter, stage, result } = (await readRecord(sql, "actionReported", { position })).entry;
    events.set(position, { step: "reported", at, report: { stage, result }, ...doneBy(reporter) });
  }
  if (state === "lapsed" && row.state !== "cancelled" && now >= row.lapses_at)
    events.set(Number.MAX_SAFE_INTEGER, { step: "lapsed", at: timestamp(row.lapses_at) });
  return [...events].sort(([a], [b]) => a - b).map(([, event]) => event);
}
