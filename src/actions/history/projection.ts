import { existing, flag, type Projections } from "../../ledger/projection.js";
import type { Sql } from "../../store/sql.js";
import { adoptTotals } from "./fill.js";
import { appendTerm, changeState } from "./series.js";
import { stateOf } from "./terms.js";

/** Running totals. These run after the projections that keep decisions and reports. */
export const historyProjections: Projections = {
  policyPublished: adoptTotals,

  async actionDecided(sql, { entry, detail }, at) {
    if (entry.outcome === "ALLOW" && entry.redeems) return refresh(sql, entry.redeems);
    const decision = { costly: flag(detail.costly), redeemer: entry.redeemed ? detail.caller : null };
    for (const term of detail.terms ?? [])
      await appendTerm(sql, { position: entry.index, at, state: stateOf(term, decision, []), ...term });
  },

  async actionReported(sql, { entry }) {
    if (entry.stage !== "enforcement") await refresh(sql, entry.decisionId);
  },
};

async function refresh(sql: Sql, id: string): Promise<void> {
  const decision = existing(await sql.find("decisions", { id }));
  const terms = await sql.list("history_terms", { position: decision.position });
  const reports = terms.length > 0 ? await sql.list("reports", { decision_id: id }) : [];
  for (const term of terms) await changeState(sql, term, stateOf(term, decision, reports));
}
