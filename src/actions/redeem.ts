import { digest } from "../crypto/digest.js";
import { grantExpiry } from "../gate/grants.js";
import type { Command, Request } from "../gate/handler.js";
import { findParty } from "../gate/settings.js";
import { permissionDenied } from "../protocol/errors.js";
import type { DecisionRow } from "../store/schema.js";
import type { Sql } from "../store/sql.js";
import { makeDecision } from "./decision.js";
import { type Question, readSignals } from "./findings.js";

export const redeem: Command<"redeem"> = {
  async prepare(request, gate) {
    if (!findParty(gate.settings.relyingParties, request.sender))
      throw permissionDenied("Only a relying party may redeem a grant.");
    const grantId = await gate.grants.decisionOf(request.payload.grant);
    const readings = await readSignals(gate, await questionOf(gate.ledger.sql, request, grantId, gate.clock()));
    return async (transaction) => {
      const question = await questionOf(transaction.sql, request, grantId, transaction.now);
      return makeDecision(transaction, gate, request, question, readings);
    };
  },
};

/** Asks again what the grant's decision asked: under the same policy, delegation and approval. */
async function questionOf(
  sql: Sql,
  { sender, payload: { action } }: Request<"redeem">,
  id: string | undefined,
  now: number,
): Promise<Question> {
  const granted = id === undefined ? undefined : await sql.find("decisions", { id });
  const actionDigest = digest(action);
  return {
    caller: sender,
    agent: action.agent,
    action,
    actionDigest,
    policy: granted?.policy_id ?? undefined,
    delegation: granted?.delegation_id ?? undefined,
    approval: granted?.escalation_id ?? undefined,
    redemption: {
      decisionId: granted?.id,
      position: granted?.position,
      obstacle: obstacleTo(granted, actionDigest, now),
    },
  };
}

function obstacleTo(granted: DecisionRow | undefined, actionDigest: string, now: number): string | undefined {
  if (granted?.outcome !== "ALLOW") return "grantInvalid";
  if (granted.action_digest !== actionDigest) return "grantMismatch";
  if (granted.redeemer !== null) return "grantUsed";
  return now >= grantExpiry(granted.at) ? "grantExpired" : undefined;
}
