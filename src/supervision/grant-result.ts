import { resultsOf } from "../actions/reported-results.js";
import type { StageResult } from "../evidence/entries.js";
import { grantExpiry } from "../gate/grants.js";
import type { DecisionRow } from "../store/schema.js";
import type { Execution } from "../views/queue.js";
import type { Viewer } from "./viewer.js";

/** A report that was promised and never came leaves the result unknown. */
export async function reportedResult({ sql, now }: Viewer, grant: DecisionRow): Promise<StageResult | undefined> {
  const { execution, observation, effect } = resultsOf(await sql.list("reports", { decision_id: grant.id }));
  if (observation ?? execution) return effect;
  const hold = await sql.find("unsettled", { hold_key: grant.action_digest, decision_id: grant.id });
  return hold && hold.since <= now ? "unknown" : undefined;
}

/** How far a grant got when nothing was reported. A reversible action may run on its grant alone. */
export function unreportedResult({ now }: Viewer, grant: DecisionRow): Execution {
  if (grant.redeemer !== null || !grant.costly) return "notReported";
  return now < grantExpiry(grant.at) ? "granted" : "grantLapsed";
}
