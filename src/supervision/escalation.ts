import { attemptsShown, findEscalation, rulesShown } from "../actions/escalations.js";
import { findParty } from "../gate/settings.js";
import { readRecord, requestOf } from "../ledger/records.js";
import type { DecideRequest } from "../protocol/payloads.js";
import { askerOf } from "../signals/record.js";
import type { EscalationView } from "../views/escalation.js";
import { earlierRefusals } from "./earlier-refusals.js";
import { escalationTimeline, reviewsOf } from "./escalation-timeline.js";
import { viewRuling } from "./ruling.js";
import { summariseEscalation } from "./summaries.js";
import { maySee, signedBy, type Viewer } from "./viewer.js";

/** `id` is that of any decision that opened the escalation or waits for it. */
export async function viewEscalation(viewer: Viewer, id: string): Promise<EscalationView | undefined> {
  const { sql, gate } = viewer;
  const row = await findEscalation(sql, id);
  if (!row || !maySee(viewer, row)) return undefined;
  const summary = await summariseEscalation(viewer, row);
  const decided = await readRecord(sql, "actionDecided", { position: row.position });
  const { action, costly, caller, delegationId, evaluation } = decided.detail;
  const inputs = evaluation?.inputs ?? [];
  const { purpose, taskId } = requestOf<DecideRequest>(decided)?.payload ?? {};
  const reviews = await reviewsOf(viewer, row);
  const reviewed = reviews.find(({ digest }) => digest === row.review_entry);
  const earlier = reviews.filter(({ digest }) => digest !== row.review_entry && digest !== row.approval_entry);
  return {
    ...summary,
    ...{ action, costly, caller, purpose, taskId, delegationId },
    callerName: findParty(gate.settings.relyingParties, caller)?.name,
    rules: await rulesShown(sql, gate, row),
    unsettledAttempt: attemptsShown(row)[0],
    inputs,
    earlierApprovals: earlier.map((record) => signedBy(viewer, record)),
    review: reviewed && signedBy(viewer, reviewed),
    ruling: await viewRuling(viewer, decided),
    earlierRefusals: await earlierRefusals(viewer, row, action.operation),
    timeline: await escalationTimeline(viewer, row, reviews, {
      state: summary.state,
      caller: askerOf({ caller, inputs }, row.agent),
    }),
  };
}
