import type { Gate } from "../gate/gate.js";
import { standingsOf } from "../standing/standing.js";
import type { ReadAhead } from "../store/batch-sql.js";
import { recentEscalations } from "./escalations.js";
import { type ActionQuery, digestWithoutResource } from "./query.js";

// The look-ups that differ from one ordinary request to the next, so that a batch can make each for all its requests
// at once. One that is missing here costs only a round trip.

export function readAheadOfDecision({ clock, policies }: Gate, query: ActionQuery): ReadAhead {
  const { agent, policy, approval, decisionId } = query;
  // An action may be large, so it is hashed now and not while the head is locked.
  const digests = [query.actionDigest, digestWithoutResource(query.action) ?? []].flat();
  return async (sql) => {
    if (decisionId) await sql.find("decisions", { id: decisionId });
    const [standing] = await standingsOf(sql, agent, clock());
    const held = standing && (await policies.current(sql, policy ?? standing.policy_id));
    if (!held) return;
    // An idempotent action's holds are never read, and so may be many.
    const { reversible, idempotent } = held.policy.operation(query.action.operation);
    for (const digest of digests) {
      if (!reversible && !idempotent) await sql.list("unsettled", { hold_key: digest, latest: 1 });
      if (approval === "any") await recentEscalations(sql, digest, held.ref.id, clock());
    }
  };
}

export function readAheadOfReport(id: string, reporter: string): ReadAhead {
  return async (sql) => {
    const decision = await sql.find("decisions", { id });
    if (!decision) return;
    const { action_digest: hold_key, position } = decision;
    await sql.list("reports", { decision_id: id, reporter });
    await sql.list("history_terms", { position });
    if (!decision.costly) return;
    await sql.list("reports", { decision_id: id, stage: "observation" });
    await sql.list("unsettled", { hold_key, latest: 1 });
    await sql.list("unsettled", { hold_key, decision_id: id });
  };
}
