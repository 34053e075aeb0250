import { prepared, type Sql } from "../store/sql.js";
import { problemWith, standingsOf } from "./standing.js";

const newestDelegation = prepared((db, { delegate }: { delegate: string }) =>
  db
    .selectFrom("delegations")
    .innerJoin("credentials", "credentials.id", "delegations.credential_id")
    .select(["delegations.expires_at", "delegations.withdrawn_entry", "credentials.ended_at"])
    .where("delegations.delegate", "=", delegate)
    .orderBy("delegations.position", "desc")
    .limit(1),
);

/**
 * Whether a key holds a credential in force, or its newest delegation is in force. It is a quick test for sharing out
 * capacity, and follows no chain: use `lookUpAuthority` to decide what the key may do.
 */
export async function isActiveAgent(sql: Sql, did: string, now: number): Promise<boolean> {
  if ((await standingsOf(sql, did, now)).some((standing) => !problemWith(standing, now))) return true;
  const delegation = await sql.first(newestDelegation, { delegate: did });
  return !!delegation && now < delegation.expires_at && !delegation.withdrawn_entry && delegation.ended_at === null;
}
