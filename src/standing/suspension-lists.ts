import { sql as fragment } from "kysely";
import { emptyBits, setBit } from "../evidence/status-list.js";
import type { CredentialRow } from "../store/schema.js";
import { prepared, type Sql } from "../store/sql.js";
import { WHOLE_POLICY } from "./suspensions.js";

type Holder = Pick<CredentialRow, "policy_id" | "agent">;

const suspendable = (db: Sql["db"], policyId: string) =>
  db
    .selectFrom("credentials")
    .select(["status_list", "status_index"])
    .select(({ selectFrom, eb }) =>
      selectFrom("suspensions")
        .select("suspensions.position")
        .whereRef("suspensions.policy_id", "=", "credentials.policy_id")
        .where("suspensions.agent", "in", [eb.val(WHOLE_POLICY), eb.ref("credentials.agent")])
        .limit(1)
        .as("suspension"),
    )
    .where("policy_id", "=", policyId)
    // A literal, so that the partial index is used.
    .where("suspendable", "=", fragment.lit(1));

const ofPolicy = prepared((db, { policy_id }: Holder) => suspendable(db, policy_id));
const ofAgent = prepared((db, { policy_id, agent }: Holder) => suspendable(db, policy_id).where("agent", "=", agent));

/** Brings the suspension bits of an agent's credentials, or of a whole policy's, into line with the suspensions. */
export async function updateSuspensionBits(sql: Sql, holder: Holder): Promise<void> {
  const lists = new Map<number, Uint8Array>();
  const credentials = await sql.all(holder.agent === WHOLE_POLICY ? ofPolicy : ofAgent, holder);
  for (const { status_list: id, status_index, suspension } of credentials) {
    const bits = lists.get(id) ?? (await sql.find("suspension_lists", { id }))?.bits ?? emptyBits();
    setBit(bits, status_index, suspension !== null);
    lists.set(id, bits);
  }
  for (const [id, bits] of lists) await sql.put("suspension_lists", { id }, { bits });
}
