import { digest } from "../crypto/digest.js";
import type { Command } from "../gate/handler.js";
import { findParty } from "../gate/settings.js";
import { withReadAhead } from "../ledger/ledger.js";
import { permissionDenied } from "../protocol/errors.js";
import type { Decision } from "../protocol/payloads.js";
import { makeDecision } from "./decision.js";
import { readAheadOfDecision } from "./read-ahead.js";
import { readSignals } from "./read-signals.js";

export const decide: Command<"decide", { decision: Decision; agent: string; issuedAt: number }> = {
  async prepare(request, gate) {
    const { action, policy, approval, delegation, taskId, termsDigest } = request.payload;
    const { sender: caller } = request;
    if (caller !== action.agent && !findParty(gate.settings.relyingParties, caller, policy)) {
      throw permissionDenied("Only the agent itself, or a relying party of the policy, may ask.");
    }
    const query = {
      caller,
      agent: action.agent,
      action,
      actionDigest: digest(action),
      policy,
      approval,
      delegation,
      taskId,
      termsDigest,
    };
    const readings = await readSignals(gate, query);
    return withReadAhead(readAheadOfDecision(gate, query), async (transaction) => ({
      decision: await makeDecision(transaction, gate, request, query, readings),
      agent: action.agent,
      issuedAt: transaction.now,
    }));
  },

  async finish({ decision, agent, issuedAt }, { grants }) {
    return decision.outcome === "ALLOW"
      ? { grant: await grants.sign({ agent, issuedAt, ...decision }), ...decision }
      : decision;
  },
};
