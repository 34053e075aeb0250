import type { Stage } from "../evidence/entries.js";
import type { Gate } from "../gate/gate.js";
import { type Command, requireKnownCaller } from "../gate/handler.js";
import { findParty } from "../gate/settings.js";
import { withReadAhead } from "../ledger/ledger.js";
import { errorsOf, permissionDenied } from "../protocol/errors.js";
import type { DecisionRow } from "../store/schema.js";
import type { Sql } from "../store/sql.js";
import { readAheadOfReport } from "./read-ahead.js";

const refusal = errorsOf<"unknownDecision" | "alreadyReported">("action/report");

export const report: Command<"report"> = {
  prepare({ sender: reporter, payload }, gate) {
    const { stage, result, enforced } = payload;
    return withReadAhead(readAheadOfReport(payload.decisionId, reporter), async (transaction) => {
      const { sql } = transaction;
      const decision = await findGrantDecision(sql, payload.decisionId);
      if (!decision) await requireKnownCaller(sql, gate, reporter);
      if (!decision) throw refusal("unknownDecision", "No recorded decision has that id.");
      if (!mayReport(gate, reporter, decision, stage)) {
        throw permissionDenied("The grant's redeemer reports what happened. The agent may report enforcement only.");
      }

      const own = await sql.list("reports", { decision_id: decision.id, reporter });
      const earlier = own.filter((report) => report.stage === stage);
      const same = earlier.find((report) => report.result === result);
      if (!same && earlier.some((report) => stage !== "observation" || report.result !== "unknown")) {
        throw refusal(
          "alreadyReported",
          `You have reported another result for ${stage}. Only an observation settles an unknown one.`,
        );
      }
      const about = { decisionId: decision.id, reporter };
      if (enforced && stage !== "enforcement" && !own.some((report) => report.stage === "enforcement"))
        await transaction.record("actionReported", { stage: "enforcement", result: "succeeded", ...about }, {});
      if (same) return { decisionId: payload.decisionId, evidenceDigest: same.entry };
      const { digest } = await transaction.record("actionReported", { stage, result, ...about }, {});
      return { decisionId: payload.decisionId, evidenceDigest: digest };
    });
  },
};

/** Reports on a redemption are filed under the decision that gave its grant. */
async function findGrantDecision(sql: Sql, id: string): Promise<DecisionRow | undefined> {
  const decision = await sql.find("decisions", { id });
  return decision?.redeems && decision.outcome === "ALLOW" ? sql.find("decisions", { id: decision.redeems }) : decision;
}

function mayReport(gate: Gate, reporter: string, decision: DecisionRow, stage: Stage): boolean {
  if (reporter === decision.agent) return stage === "enforcement";
  if (!findParty(gate.settings.relyingParties, reporter, decision.policy_id)) return false;
  if (reporter === decision.redeemer) return true;
  const needsNoRedeeming = decision.outcome === "ALLOW" && !decision.costly && decision.redeemer === null;
  return reporter === decision.caller && (stage === "enforcement" || needsNoRedeeming);
}
