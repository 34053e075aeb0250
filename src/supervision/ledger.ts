import { base64 } from "@scure/base";
import { isJsonObject } from "../crypto/json.js";
import { inclusionProofs } from "../ledger/tree.js";
import { prepared, type Sql } from "../store/sql.js";
import type { Leaf, LedgerPage } from "../views/ledger.js";
import { newestFirst, type Paging, pageOf, positionBelow } from "./paging.js";
import { maySee, type Viewer } from "./viewer.js";

const latest = prepared((db, { below, count }: { below: number; count: number }) =>
  db
    .selectFrom("entries")
    .select(["position", "entry"])
    .where("position", "<", below)
    .orderBy("position", "desc")
    .limit(count),
);

/** Entries, newest first. They go out unchecked, so that the reader's own check can point at a damaged one. */
export async function listLedger(viewer: Viewer, paging: Paging): Promise<LedgerPage> {
  const { gate, sql } = viewer;
  const { size, checkpoint } = await gate.ledger.head();
  const { items, next } = await pageOf<{ position: number; entry: string }, Omit<Leaf, "inclusion">>(
    {
      read: (count) => sql.all(latest, { below: Math.min(positionBelow(paging), size), count }),
      keyOf: newestFirst,
      itemOf: async (row) =>
        (await isVisible(viewer, row.entry)) ? { index: row.position, text: row.entry } : undefined,
    },
    paging,
  );
  const proofs = await inclusionProofs(
    sql,
    items.map(({ index }) => index),
    size,
  );
  return {
    items: items.map((leaf, i) => ({ ...leaf, inclusion: (proofs[i] ?? []).map(base64.encode) })),
    next,
    checkpoint: checkpoint ?? "",
  };
}

/** An entry that belongs to no policy, or is too damaged to say, is for those who supervise them all. */
async function isVisible(viewer: Viewer, text: string): Promise<boolean> {
  return viewer.supervisor.policies === undefined || maySee(viewer, { policy_id: await policyOf(viewer.sql, text) });
}

const OWNERS = { applicationId: "applications", decisionId: "decisions", delegationId: "delegations" } as const;

async function policyOf(sql: Sql, text: string): Promise<string | null> {
  const entry = parsed(text);
  for (const [member, table] of Object.entries(OWNERS)) {
    const id = entry[member];
    if (typeof id === "string") return (await sql.find(table, { id }))?.policy_id ?? null;
  }
  if (typeof entry.policy === "string") return entry.policy;
  return isJsonObject(entry.policy) ? String(entry.policy.id) : null;
}

function parsed(text: string): Record<string, unknown> {
  try {
    return JSON.parse(text) ?? {};
  } catch {
    return {};
  }
}
