import { prepared } from "../store/sql.js";
import { MAX_COUNTED, type Overview } from "../views/overview.js";
import { KINDS } from "../views/queue.js";
import { isUsable } from "./escalation-state.js";
import { isApplication, waitingRows } from "./queue-rows.js";
import { suspensionsFor } from "./suspensions.js";
import { unmirroredFor } from "./unmirrored.js";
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
    waiting: await countWaiting(viewer),
    suspensions: await suspensionsFor(viewer),
    unmirrored: await unmirroredFor(viewer),
    checkpoint: checkpoint ?? "",
    fault: fault ?? undefined,
  };
}

async function countWaiting(viewer: Viewer): Promise<number> {
  let count = 0;
  for (const row of await waitingRows(viewer, KINDS, [0, 0], MAX_COUNTED)) {
    if (count < MAX_COUNTED && (isApplication(row) || (await isUsable(viewer, row)))) count++;
  }
  return count;
}
