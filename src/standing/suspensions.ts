import type { SuspensionRow } from "../store/schema.js";
import { prepared, type Sql } from "../store/sql.js";

/** In place of an agent, in the row that suspends a whole policy. */
export const WHOLE_POLICY = "";

const affecting = prepared((db, { policyId, agent }: { policyId: string; agent: string }) =>
  db
    .selectFrom("suspensions")
    .selectAll()
    .where("policy_id", "=", policyId)
    .where("agent", "in", [WHOLE_POLICY, agent])
    .orderBy("agent"),
);

const anyUnder = prepared((db, { policyId }: { policyId: string }) =>
  db.selectFrom("suspensions").select("position").where("policy_id", "=", policyId).orderBy("agent").limit(1),
);

/** A suspension of the whole policy, or else of one of these keys under it. */
export async function findSuspension(
  sql: Sql,
  policyId: string,
  keys: readonly string[],
): Promise<SuspensionRow | undefined> {
  // There is usually none, and a batch asks this once for all its agents.
  if ((await sql.lookUp(anyUnder, { policyId })).length === 0) return undefined;
  for (const agent of keys) {
    const [suspension] = await sql.lookUp(affecting, { policyId, agent });
    if (suspension) return suspension;
  }
  return undefined;
}
