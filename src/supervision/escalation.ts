import { findEscalation } from "../actions/escalations.js";
import { findParty } from "../gate/settings.js";
import type { DecisionDetail } from "../ledger/details.js";
import { readRecord, requestOf } from "../ledger/records.js";
import type { DecideRequest } from "../protocol/payloads.js";
import type { EscalationView } from "../views/escalation.js";
import { summariseEscalation } from "./summaries.js";
import { maySee, signedBy, type Viewer } from "./viewer.js";

const UNSETTLED = "outcome:";

/** `id` is that of any decision that opened the escalation or waits for it. */
export async function viewEscalation(viewer: Viewer, id: string): Promise<EscalationView | undefined> {
  const { sql, gate } = viewer;
  const row = await findEscalation(sql, id);
  if (!row || !maySee(viewer, row)) return undefined;
  const summary = await summariseEscalation(viewer, row);
  const decided = await readRecord(sql, "actionDecided", { position: row.position });
  const { action, costly, caller, delegationId, evaluation } = decided.detail;
  const { purpose, taskId } = requestOf<DecideRequest>(decided)?.payload ?? {};
  const reviewed = row.review_entry && (await readRecord(sql, "actionReviewed", { digest: row.review_entry }));
  return {
    ...summary,
    ...{ action, costly, caller, purpose, taskId, delegationId },
    callerName: findParty(gate.settings.relyingParties, caller)?.name,
    rules: await rulesBehind(viewer, row.policy_id, decided.detail),
    unsettledAttempt: summary.unknowns.find((unknown) => unknown.startsWith(UNSETTLED))?.slice(UNSETTLED.length),
    inputs: evaluation?.inputs ?? [],
    review: reviewed ? signedBy(viewer, reviewed) : undefined,
  };
}

/** As they were written in the version that decided. */
async function rulesBehind(
  { gate, sql }: Viewer,
  policy_id: string,
  { ruling, policyVersion }: DecisionDetail,
): Promise<EscalationView["rules"]> {
  if (!ruling || !policyVersion) return [];
  const { policy } = await gate.policies.of(sql, { policy_id, policy_version: policyVersion });
  return policy.rules
    .map((rule) => ({ ...rule, evaluated: !ruling.unknownRules.includes(rule.id) }))
    .filter(({ id, evaluated }) => id === ruling.rule || !evaluated);
}
