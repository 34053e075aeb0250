import { digest } from "../crypto/digest.js";
import type { Command, Request } from "../gate/handler.js";
import { findParty } from "../gate/settings.js";
import { permissionDenied } from "../protocol/errors.js";
import type { Sql } from "../store/sql.js";
import { makeDecision } from "./decision.js";
import type { ActionQuery } from "./query.js";
import { readSignals } from "./read-signals.js";

export const redeem: Command<"redeem"> = {
  async prepare(request, gate) {
    if (!findParty(gate.settings.relyingParties, request.sender))
      throw permissionDenied("Only a relying party may redeem a grant.");
    const grantId = await gate.grants.decisionOf(request.payload.grant);
    const readings = await readSignals(gate, await queryFor(gate.ledger.sql, request, grantId));
    return async (transaction) =>
      makeDecision(transaction, gate, request, await queryFor(transaction.sql, request, grantId), readings);
  },
};

/** Asks again what the grant's decision asked: under the same policy, delegation, approval and task. */
async function queryFor(
  sql: Sql,
  { sender, payload }: Request<"redeem">,
  id: string | undefined,
): Promise<ActionQuery> {
  const { action, reportWithin } = payload;
  const granted = id === undefined ? undefined : await sql.find("decisions", { id });
  return {
    caller: sender,
    agent: action.agent,
    action,
    actionDigest: digest(action),
    policy: granted?.policy_id ?? undefined,
    delegation: granted?.delegation_id ?? undefined,
    approval: granted?.escalation_id ?? undefined,
    taskId: granted?.task_id ? JSON.parse(granted.task_id) : undefined,
    redemption: { granted },
    reportWithin,
  };
}
