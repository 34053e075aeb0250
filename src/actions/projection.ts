import { existing, flag, type Projections } from "../ledger/projection.js";

const REVIEWED = { approve: "approved", deny: "denied", withdraw: "withdrawn" } as const;

export const actionProjections: Projections<"actionDecided" | "actionReviewed" | "actionReported"> = {
  async actionDecided(sql, { entry, detail }, at) {
    const { caller, escalation, escalationId } = detail;
    const decided = {
      id: entry.decisionId,
      position: entry.index,
      agent: entry.agent,
      action_digest: entry.actionDigest,
    };
    await sql.insert("decisions", {
      at,
      caller,
      policy_id: entry.policy,
      operation: detail.action.operation,
      outcome: entry.outcome,
      costly: flag(detail.costly),
      delegation_id: detail.delegationId ?? null,
      escalation_id: escalationId ?? null,
      redeems: entry.redeems ?? null,
      ...decided,
    });
    if (escalation) {
      await sql.insert("escalations", {
        policy_id: entry.policy as string,
        state: "waiting",
        opened_at: at,
        lapses_at: escalation.lapsesAt,
        principal: escalation.principal,
        unknowns: JSON.stringify(escalation.unknowns),
        ...decided,
      });
    }
    if (entry.outcome !== "ALLOW") return;
    if (entry.redeems) await sql.update("decisions", { id: entry.redeems }, { redeemer: caller });
    else if (escalationId) await sql.update("escalations", { id: escalationId }, { state: "spent" });
  },

  actionReviewed: (sql, { digest, entry, detail: { approvalLapsesAt } }) =>
    sql.update(
      "escalations",
      { id: entry.decisionId },
      {
        state: REVIEWED[entry.decision],
        supervisor: entry.supervisor,
        review_entry: digest,
        ...(approvalLapsesAt !== undefined && { lapses_at: approvalLapsesAt }),
      },
    ),

  async actionReported(sql, { digest, entry: { decisionId: decision_id, index, reporter, stage, result } }, at) {
    const earlier = await sql.list("reports", { decision_id });
    await sql.insert("reports", { decision_id, position: index, entry: digest, reporter, stage, result });

    const decision = existing(await sql.find("decisions", { id: decision_id }));
    const { action_digest, agent, policy_id, costly, redeemer } = decision;
    const settled = earlier.some((report) => report.stage === "observation" && report.result !== "unknown");
    const bearsOnOutcome = stage !== "enforcement" || (result === "unknown" && reporter === redeemer);
    if (!costly || !bearsOnOutcome || settled) return;

    // Only an attempt that was allowed after an outcome was known to be unknown, and so by a supervisor, takes its place.
    for (const { decision_id: older, position } of await sql.list("unsettled", { action_digest, latest: 1 })) {
      if (position < decision.position)
        await sql.update("unsettled", { action_digest, decision_id: older }, { latest: 0 });
    }
    const attempt = { action_digest, decision_id };
    if (result !== "unknown") {
      if (stage === "observation") await sql.remove("unsettled", attempt);
    } else if (!(await sql.find("unsettled", attempt))) {
      await sql.insert("unsettled", {
        ...attempt,
        agent,
        policy_id: policy_id as string,
        position: index,
        since: at,
        latest: 1,
      });
    }
  },
};
