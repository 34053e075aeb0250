import { digest } from "../crypto/digest.js";
import type { Gate } from "../gate/gate.js";
import { decisionIdOf } from "../protocol/authorization.js";
import type { TaskDocument } from "../protocol/document.js";
import type { DecideRequest, ReportRequest } from "../protocol/payloads.js";
import { standingsOf } from "../standing/standing.js";
import type { Sql } from "../store/sql.js";
import { recentEscalations } from "./escalations.js";
import { digestWithoutResource } from "./query.js";

// The look-ups that differ from one ordinary request to the next, so that a batch can make each for all its requests
// at once. One that is missing here costs only a round trip.

type Question = Pick<DecideRequest, "action" | "policy" | "approval">;

export async function readAheadOfDecision(
  sql: Sql,
  { payload }: { payload: Question },
  { clock }: Gate,
): Promise<void> {
  const { action, policy, approval } = payload;
  const [standing] = await standingsOf(sql, action.agent, clock());
  if (!standing) return;
  for (const actionDigest of [digest(action), digestWithoutResource(action) ?? []].flat()) {
    await sql.list("unsettled", { hold_key: actionDigest, latest: 1 });
    if (approval === "any") await recentEscalations(sql, actionDigest, policy ?? standing.policy_id, clock());
  }
}

export async function readAheadOfAuthorization(
  sql: Sql,
  request: { payload: Question; document: TaskDocument },
  gate: Gate,
): Promise<void> {
  await readAheadOfDecision(sql, request, gate);
  await sql.find("decisions", { id: decisionIdOf(request.document) });
}

export async function readAheadOfReport(
  sql: Sql,
  { payload, sender }: { payload: ReportRequest; sender: string },
): Promise<void> {
  const decision = await sql.find("decisions", { id: payload.decisionId });
  if (!decision) return;
  const { id: decision_id, action_digest: hold_key, position } = decision;
  await sql.list("reports", { decision_id, reporter: sender });
  await sql.list("history_terms", { position });
  if (!decision.costly) return;
  await sql.list("reports", { decision_id, stage: "observation" });
  await sql.list("unsettled", { hold_key, latest: 1 });
  await sql.list("unsettled", { hold_key, decision_id });
}
