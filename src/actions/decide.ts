import { digest } from "../crypto/digest.js";
import type { Command } from "../gate/handler.js";
import { findParty } from "../gate/settings.js";
import { permissionDenied } from "../protocol/errors.js";
import type { Decision } from "../protocol/payloads.js";
import { makeDecision } from "./decision.js";
import { readSignals } from "./findings.js";

export const decide: Command<"decide", { decision: Decision; agent: string; issuedAt: number }> = {
  async prepare(request, gate) {
    const { action, policy, approval, delegation } = request.payload;
    const { sender: caller } = request;
    if (caller !== action.agent && !findParty(gate.settings.relyingParties, caller, policy)) {
      throw permissionDenied("Only the agent itself, or a relying party of the policy, may ask.");
    }
    const question = {
      caller,
      agent: action.agent,
      action,
      actionDigest: digest(action),
      policy,
      approval,
      delegation,
    };
    const readings = await readSignals(gate, question);
    return async (transaction) => ({
      decision: await makeDecision(transaction, gate, request, question, readings),
      agent: action.agent,
      issuedAt: transaction.now,
    });
  },

  async finish({ decision, agent, issuedAt }, { grants }) {
    return decision.outcome === "ALLOW"
      ? { grant: await grants.sign({ agent, issuedAt, ...decision }), ...decision }
      : decision;
  },
};
