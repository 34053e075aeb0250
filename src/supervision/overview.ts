import { prepared } from "../store/sql.js";
import { MAX_COUNTED, type Overview } from "../views/overview.js";
import { KINDS } from "../views/queue.js";
import { waitingRows } from "./queue-rows.js";
import type { Viewer } from "./viewer.js";

const published = prepared((db) => db.selectFrom("policies").select(["id", "version"]).orderBy("position", "desc"));

export async function viewOverview(viewer: Viewer): Promise<Overview> {
  const { gate, sql, supervisor, policies } = viewer;
  const versions = await sql.all(published, {});
  const { checkpoint, fault } = await gate.ledger.head();
  return {
    supervisor: { did: supervisor.did, name: supervisor.name },
    policies: policies.map((id) => ({
      id,
      versions: versions.filter((row) => row.id === id).map(({ version }) => version),
    })),
    waiting: Math.min((await waitingRows(viewer, KINDS, [0, 0], MAX_COUNTED)).length, MAX_COUNTED),
    checkpoint: checkpoint ?? "",
    fault: fault ?? undefined,
  };
}
