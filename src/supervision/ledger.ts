import { base64 } from "@scure/base";
import type { EntryKind } from "../evidence/entries.js";
import { findParty } from "../gate/settings.js";
import { inclusionProofs } from "../ledger/tree.js";
import type { EntryRow } from "../store/schema.js";
import { prepared, type Sql } from "../store/sql.js";
import { type Leaf, type LedgerPage, type LedgerQuery, TOPIC_OF } from "../views/ledger.js";
import { FILTER_WINDOW } from "../views/page.js";
import { agentFilter } from "./agent-filter.js";
import { parseEntry, subjectOf } from "./entry-subject.js";
import { type Key, newestFirst } from "./paging.js";
import { type TwoWayPaging, twoWayPageOf } from "./two-way-paging.js";
import { maySeeRecord, type Viewer } from "./viewer.js";

type Row = Pick<EntryRow, "position" | "entry">;
type Filter = Pick<LedgerQuery, "topic" | "agent" | "policy"> & { until?: number };

const between = prepared((db, { from, below }: { from: number; below: number }) =>
  db.selectFrom("entries").select(["position", "entry"]).where("position", ">=", from).where("position", "<", below),
);

/** Entries, newest first. They go out unchecked, so that the reader's own check can point at a damaged one. */
export async function listLedger(viewer: Viewer, filter: Filter, paging: TwoWayPaging): Promise<LedgerPage> {
  const { gate, sql } = viewer;
  const { size, checkpoint } = await gate.ledger.head();
  const end = filter.until === undefined ? size : await entriesBy(sql, filter.until, size);
  const wanted = agentFilter(viewer, filter.agent);

  function read(count: number, cursor: Key | undefined, backwards: boolean): Promise<Row[]> {
    const gap = Math.min(cursor ? -cursor[1] : end, end);
    return sql.all(
      between,
      backwards ? { from: gap, below: Math.min(gap + count, end) } : { from: gap - count, below: gap },
    );
  }

  async function itemOf({ position, entry: text }: Row): Promise<Omit<Leaf, "inclusion"> | undefined> {
    const entry = parseEntry(text);
    if (filter.topic && TOPIC_OF[entry.kind as EntryKind] !== filter.topic) return undefined;
    const subject = await subjectOf(sql, entry);
    if (!maySeeRecord(viewer, subject) || subject.policy_id !== (filter.policy ?? subject.policy_id)) return undefined;
    const { agent, principal, operation } = subject;
    const actor = agent === undefined ? undefined : { ...subject, agent };
    if (filter.agent && !(actor && (await wanted.matches(actor)))) return undefined;
    const { supervisors, relyingParties } = gate.settings;
    const byName = findParty(
      [...supervisors, ...relyingParties],
      String(entry.supervisor ?? entry.reporter ?? entry.by),
    )?.name;
    const name = actor && (await wanted.nameOf(actor));
    return { index: position, text, context: { agent, name, principal: principal ?? undefined, operation, byName } };
  }

  const { items, ...cursors } = await twoWayPageOf({ read, itemOf, keyOf: newestFirst, window: FILTER_WINDOW }, paging);
  const proofs = await inclusionProofs(
    sql,
    items.map(({ index }) => index),
    size,
  );
  return {
    items: items.map((leaf, i) => ({ ...leaf, inclusion: (proofs[i] ?? []).map(base64.encode) })),
    ...cursors,
    checkpoint: checkpoint ?? "",
  };
}

/** How many entries there were at a time, found by halving. */
async function entriesBy(sql: Sql, time: number, size: number): Promise<number> {
  let [low, high] = [0, size];
  while (low < high) {
    const middle = Math.floor((low + high) / 2);
    const row = await sql.first(between, { from: middle, below: middle + 1 });
    if (Date.parse(String(parseEntry(row?.entry ?? "").at)) > time) high = middle;
    else low = middle + 1;
  }
  return low;
}
