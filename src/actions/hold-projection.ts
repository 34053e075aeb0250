import { existing, type Projections } from "../ledger/projection.js";
import type { DecisionRow, UnsettledRow } from "../store/schema.js";
import type { Sql } from "../store/sql.js";
import { attemptsShown } from "./escalations.js";

// A hold keeps a costly action from being repeated while an attempt is running, or its outcome is unknown.

export const holdProjections: Projections = {
  async actionDecided(sql, { entry, detail: { costly, reportBy, holdKeys = [] } }) {
    if (entry.outcome !== "ALLOW" || reportBy === undefined) return;
    const timing = { position: entry.index, since: reportBy, report_by: reportBy };
    if (entry.redeems) {
      const granted = existing(await sql.find("decisions", { id: entry.redeems }));
      if (granted.costly) await putHold(sql, granted, timing);
    } else if (entry.redeemed && costly) {
      // The decision is new, so nothing needs reading or replacing, and a batch can insert its holds together.
      const hold = {
        decision_id: entry.decisionId,
        agent: entry.agent,
        policy_id: entry.policy as string,
        latest: 1,
        ...timing,
      } as const;
      for (const hold_key of [entry.actionDigest, ...holdKeys]) await sql.insert("unsettled", { hold_key, ...hold });
    }
  },

  async actionReported(sql, { entry: { decisionId, index, reporter, stage, result } }, at) {
    const decision = existing(await sql.find("decisions", { id: decisionId }));
    const bearsOnOutcome = stage !== "enforcement" || (result === "unknown" && reporter === decision.redeemer);
    if (!decision.costly || !bearsOnOutcome) return;
    const observations = await sql.list("reports", { decision_id: decisionId, stage: "observation" });
    if (observations.some((report) => report.position < index && report.result !== "unknown")) return;

    await supersedeEarlierHolds(sql, decision);
    const own = await sql.find("unsettled", { hold_key: decision.action_digest, decision_id: decisionId });
    const wasReportedUnknown = own?.report_by === null;
    if (result === "unknown") {
      if (!wasReportedUnknown) await putHold(sql, decision, { position: index, since: at, report_by: null });
    } else if (own && (stage === "observation" || !wasReportedUnknown)) {
      for (const row of rowsOf(decision)) await sql.remove("unsettled", row);
    }
  },
};

function rowsOf({ id, action_digest, hold_keys }: DecisionRow): Pick<UnsettledRow, "hold_key" | "decision_id">[] {
  return [action_digest, ...(hold_keys?.split(" ") ?? [])].map((hold_key) => ({ hold_key, decision_id: id }));
}

async function putHold(
  sql: Sql,
  decision: DecisionRow,
  timing: Pick<UnsettledRow, "position" | "since" | "report_by">,
): Promise<void> {
  const hold = { agent: decision.agent, policy_id: decision.policy_id as string, latest: 1, ...timing } as const;
  for (const row of rowsOf(decision)) await sql.put("unsettled", row, hold);
}

/** An attempt that was allowed despite a hold was allowed by a supervisor, so its result takes that hold's place. */
async function supersedeEarlierHolds(sql: Sql, decision: DecisionRow): Promise<void> {
  const escalation = decision.escalation_id && (await sql.find("escalations", { id: decision.escalation_id }));
  const earlier = new Set(escalation && decision.outcome === "ALLOW" ? attemptsShown(escalation) : []);
  for (const { hold_key } of rowsOf(decision)) {
    for (const { decision_id, position } of await sql.list("unsettled", { hold_key, latest: 1 }))
      if (position < decision.position) earlier.add(decision_id);
  }
  for (const id of earlier) {
    for (const row of rowsOf(existing(await sql.find("decisions", { id }))))
      await sql.update("unsettled", row, { latest: 0 });
  }
}
