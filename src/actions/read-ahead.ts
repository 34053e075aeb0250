import { digest } from "../crypto/digest.js";
import type { Gate } from "../gate/gate.js";
import type { DecideRequest } from "../protocol/payloads.js";
import { standingsOf } from "../standing/standing.js";
import type { Sql } from "../store/sql.js";
import { holdsUnder } from "./checks/last-attempt.js";
import { recentEscalations } from "./escalations.js";
import { digestWithoutResource } from "./query.js";

/** The look-ups that differ from one ordinary decision to the next, so that a batch can make each for all at once. */
export async function readAheadOfDecision(
  sql: Sql,
  { action, policy, approval }: Pick<DecideRequest, "action" | "policy" | "approval">,
  { clock }: Gate,
): Promise<void> {
  const [standing] = await standingsOf(sql, action.agent, clock());
  if (!standing) return;
  for (const actionDigest of [digest(action), digestWithoutResource(action) ?? []].flat()) {
    await holdsUnder(sql, actionDigest);
    if (approval === "any") await recentEscalations(sql, actionDigest, policy ?? standing.policy_id, clock());
  }
}
