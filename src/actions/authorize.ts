import { digest } from "../crypto/digest.js";
import type { Command } from "../gate/handler.js";
import { findParty } from "../gate/settings.js";
import { withReadAhead } from "../ledger/ledger.js";
import { decisionIdOf } from "../protocol/authorization.js";
import { permissionDenied, TaskError } from "../protocol/errors.js";
import { requireAgentProof } from "./agent-key.js";
import { makeDecision } from "./decision.js";
import type { ActionQuery } from "./query.js";
import { readAheadOfDecision } from "./read-ahead.js";
import { readSignals } from "./read-signals.js";

/** Decides and redeems in one write. Nothing can change between the two, so the checks run once and no grant is made. */
export const authorize: Command<"authorize"> = {
  async prepare(request, gate) {
    const { sender: caller, payload, document, receivedAt } = request;
    const { action, policy, approval, delegation, taskId, termsDigest, reportWithin, agentProof } = payload;
    if (!findParty(gate.settings.relyingParties, caller, policy))
      throw permissionDenied("Only a relying party of the policy may decide and redeem at once.");
    const asked = { decisionId: decisionIdOf(document), actionDigest: digest(action) };
    if (agentProof) await requireAgentProof(payload, asked, receivedAt, gate.verifier);
    const query: ActionQuery = {
      caller,
      agent: action.agent,
      action,
      policy,
      approval,
      delegation,
      taskId,
      termsDigest,
      redeemAtOnce: "always",
      reportWithin,
      agentSigned: agentProof !== undefined,
      ...asked,
    };
    const readings = await readSignals(gate, query);
    return withReadAhead(readAheadOfDecision(gate, query), async (transaction) => {
      // An id holds 80 bits of a digest, so a sender could search for two documents that share one.
      if (await transaction.sql.find("decisions", { id: asked.decisionId }))
        throw new TaskError("idConflict", "Another decision has the id that this document gives. Send a new one.");
      return makeDecision(transaction, gate, request, query, readings);
    });
  },
};
