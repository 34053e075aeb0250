import { findRecord } from "../ledger/records.js";
import { WHOLE_POLICY } from "../standing/suspensions.js";
import type { SuspensionRow } from "../store/schema.js";
import { prepared } from "../store/sql.js";
import type { AgentView } from "../views/agent.js";
import type { SignedBy } from "../views/application.js";
import { MAX_COUNTED, type Overview } from "../views/overview.js";
import { unlessDamaged } from "./damage.js";
import { inEachPolicy, signedBy, type Viewer } from "./viewer.js";

const suspended = prepared((db, { policy }: { policy: string }) =>
  db.selectFrom("suspensions").selectAll().where("policy_id", "=", policy).orderBy("agent").limit(MAX_COUNTED),
);

export async function suspensionsFor(viewer: Viewer): Promise<Overview["suspensions"]> {
  const rows = await inEachPolicy(viewer, (policy) => viewer.sql.all(suspended, { policy }));
  return Promise.all(
    rows.map(async (row) =>
      row.agent === WHOLE_POLICY
        ? { policy: row.policy_id, by: await suspendedBy(viewer, row) }
        : { policy: row.policy_id, agent: row.agent },
    ),
  );
}

/** Of this key itself, and not of a whole policy. */
export async function suspensionsOf(viewer: Viewer, agent: string): Promise<AgentView["suspensions"]> {
  const rows = await inEachPolicy(viewer, (policy_id) => viewer.sql.list("suspensions", { policy_id, agent }));
  return Promise.all(rows.map(async (row) => ({ policy: row.policy_id, by: await suspendedBy(viewer, row) })));
}

async function suspendedBy(viewer: Viewer, { position }: SuspensionRow): Promise<SignedBy | undefined> {
  const record = await unlessDamaged(findRecord(viewer.sql, "authoritySuspended", { position }));
  return record && signedBy(viewer, record);
}
