import { existing, type Projections } from "../ledger/projection.js";
import type { DecisionRow, UnsettledRow } from "../store/schema.js";
import type { Sql } from "../store/sql.js";

type Hold = Pick<UnsettledRow, "hold_key" | "decision_id">;

function holdOf({ id, hold_key, action_digest }: DecisionRow): Hold {
  return { hold_key: hold_key ?? action_digest, decision_id: id };
}

function putHold(
  sql: Sql,
  decision: DecisionRow,
  timing: Pick<UnsettledRow, "position" | "since" | "report_by">,
): Promise<void> {
  const { agent, policy_id } = decision;
  return sql.put("unsettled", holdOf(decision), { agent, policy_id: policy_id as string, latest: 1, ...timing });
}

/** Keeps the attempts at costly actions that hold a repeat back: those still running, and those whose outcome is unknown. */
export const holdProjections: Projections = {
  async actionDecided(sql, { entry, detail: { reportBy } }) {
    if (entry.outcome !== "ALLOW" || !entry.redeems || reportBy === undefined) return;
    const granted = existing(await sql.find("decisions", { id: entry.redeems }));
    if (granted.costly) await putHold(sql, granted, { position: entry.index, since: reportBy, report_by: reportBy });
  },

  async actionReported(sql, { entry: { decisionId, index, reporter, stage, result } }, at) {
    const decision = existing(await sql.find("decisions", { id: decisionId }));
    const bearsOnOutcome = stage !== "enforcement" || (result === "unknown" && reporter === decision.redeemer);
    if (!decision.costly || !bearsOnOutcome) return;
    const observations = await sql.list("reports", { decision_id: decisionId, stage: "observation" });
    if (observations.some((report) => report.position < index && report.result !== "unknown")) return;

    const hold = holdOf(decision);
    // An attempt that was allowed despite a hold was allowed by a supervisor, so its result takes that hold's place.
    for (const { decision_id, position } of await sql.list("unsettled", { hold_key: hold.hold_key, latest: 1 })) {
      if (position < decision.position) await sql.update("unsettled", { ...hold, decision_id }, { latest: 0 });
    }
    const own = await sql.find("unsettled", hold);
    const wasReportedUnknown = own?.report_by === null;
    if (result === "unknown") {
      if (!wasReportedUnknown) await putHold(sql, decision, { position: index, since: at, report_by: null });
    } else if (own && (stage === "observation" || !wasReportedUnknown)) await sql.remove("unsettled", hold);
  },
};
