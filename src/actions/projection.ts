import { sql as fragment } from "kysely";
import { existing, flag, type Projections } from "../ledger/projection.js";
import { prepared } from "../store/sql.js";
import { groupDecision } from "./grouping.js";

const REVIEWED = { approve: "approved", deny: "denied", withdraw: "withdrawn" } as const;

const cancelWaiting = prepared((db, { agent, policy_id }: { agent: string; policy_id: string }) =>
  db
    .updateTable("escalations")
    .set({ state: "cancelled" })
    .where("principal", "=", agent)
    .where("policy_id", "=", policy_id)
    // A literal, so that the index of waiting rows is used.
    .where("state", "=", fragment.lit("waiting")),
);

/** Decisions, their escalations, and the reports on them. */
export const actionProjections: Projections = {
  async actionDecided(sql, record, at) {
    const { entry, detail } = record;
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
      redeemer: entry.redeemed ? caller : null,
      task_id: detail.taskId === undefined ? null : JSON.stringify(detail.taskId),
      hold_keys: detail.holdKeys?.join(" ") ?? null,
      ...decided,
      ...(await groupDecision(sql, record)),
    });
    if (escalation) {
      await sql.insert("escalations", {
        policy_id: entry.policy as string,
        state: "waiting",
        opened_at: at,
        lapses_at: escalation.lapsesAt,
        principal: escalation.principal,
        unknowns: JSON.stringify(escalation.unknowns),
        approvals: escalation.approvals ?? 1,
        ...decided,
      });
    }
    if (entry.outcome !== "ALLOW") return;
    if (entry.redeems) await sql.update("decisions", { id: entry.redeems }, { redeemer: caller });
    else if (escalationId) await sql.update("escalations", { id: escalationId }, { state: "spent" });
  },

  async actionReviewed(sql, { digest, entry: { decisionId: id, decision, supervisor, index }, detail }) {
    const lapses_at = detail.approvalLapsesAt ?? detail.denialLapsesAt;
    if (decision === "approve" && lapses_at === undefined)
      return sql.insert("partial_approvals", { escalation_id: id, supervisor, position: index });
    if (decision === "deny" && (await sql.find("decisions", { id }))?.follows === null)
      await sql.update("decisions", { id }, { action_outcome: "DENY" });
    const approval = decision === "approve" && { approval_entry: digest };
    const review = { state: REVIEWED[decision], supervisor, review_entry: digest, ...approval };
    return sql.update("escalations", { id }, lapses_at === undefined ? review : { lapses_at, ...review });
  },

  actionReported: (sql, { digest, entry: { decisionId, index, reporter, stage, result } }) =>
    sql.insert("reports", { decision_id: decisionId, position: index, entry: digest, reporter, stage, result }),

  async credentialEnded(sql, { entry }) {
    if (entry.credentialId === null) return;
    await sql.all(cancelWaiting, existing(await sql.find("credentials", { id: entry.credentialId })));
  },
};
