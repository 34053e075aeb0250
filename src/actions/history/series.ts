import { oldestLiveGrant } from "../../gate/grants.js";
import { LedgerFault } from "../../ledger/records.js";
import type { HistoryTermRow, TermState } from "../../store/schema.js";
import { prepared, type Sql } from "../../store/sql.js";
import { childrenOf, net, netSums, nodesCovering, nodesIncluding, type Sums, sumsOf } from "./fenwick.js";

/** The terms of one total that share their `per` values, in the order that they were allowed. */
export type Series = Pick<HistoryTermRow, "total" | "group_key">;

export type NewTerm = Omit<HistoryTermRow, "seq" | keyof Sums>;

const termsIn = (db: Sql["db"], { total, group_key }: Series) =>
  db.selectFrom("history_terms").where("total", "=", total).where("group_key", "=", group_key);

const lastBefore = prepared((db, args: Series & { position: number }) =>
  termsIn(db, args).select(["seq", "at"]).where("position", "<", args.position).orderBy("seq", "desc").limit(1),
);

const firstSince = prepared((db, args: Series & { at: number }) =>
  termsIn(db, args).select("seq").where("at", ">=", args.at).orderBy("at").orderBy("seq").limit(1),
);

const NODES_AT_ONCE = 16;

const nodesAt = prepared((db, args: Series & Record<number, number>) =>
  termsIn(db, args)
    .select(["seq", "counted", "reserved"])
    .where(
      "seq",
      "in",
      Array.from({ length: NODES_AT_ONCE }, (_, i) => args[i] as number),
    ),
);

function lastTerm(
  sql: Sql,
  { total, group_key }: Series,
  position = Number.MAX_SAFE_INTEGER,
): Promise<{ seq: number; at: number } | undefined> {
  return sql.first(lastBefore, { total, group_key, position });
}

/** Returns a look-up that throws on a missing node, since taking it for zero would lower a total. */
async function readNodes(sql: Sql, { total, group_key }: Series, seqs: number[]): Promise<(seq: number) => Sums> {
  const wanted = [...new Set(seqs)];
  const nodes = new Map<number, Sums>();
  for (let from = 0; from < wanted.length; from += NODES_AT_ONCE) {
    const padded = Array.from({ length: NODES_AT_ONCE }, (_, i) => wanted[from + i] ?? 0);
    for (const node of await sql.all(nodesAt, Object.assign({ total, group_key }, padded))) nodes.set(node.seq, node);
  }
  return (seq) => {
    const node = nodes.get(seq);
    if (!node) throw new LedgerFault(`term ${seq} of a running total is missing`);
    return node;
  };
}

export interface Window {
  /** The earliest time that counts. */
  from: number;
  now: number;
  /** Leaves out the action that was allowed at this position, and those after it. */
  before?: number;
}

/** The total in a window, as decimal text: what is counted, and what is reserved by grants that have not lapsed. */
export async function readSeries(sql: Sql, series: Series, { from, now, before }: Window): Promise<string> {
  const last = await lastTerm(sql, series, before);
  if (!last || last.at < from) return "0";
  // Each list names the tree nodes that add up to a prefix of the series. The window is one prefix less another.
  const nodesBefore = async (at: number): Promise<number[]> => {
    const first = last.at < at ? undefined : await sql.first(firstSince, { at, ...series });
    return nodesCovering(first ? first.seq - 1 : last.seq);
  };
  const all = nodesCovering(last.seq);
  const beforeWindow = await nodesBefore(from);
  const beforeLiveGrants = await nodesBefore(Math.max(from, oldestLiveGrant(now)));
  const nodeAt = await readNodes(sql, series, [...all, ...beforeWindow, ...beforeLiveGrants]);
  const column = (seqs: number[], name: keyof Sums): string[] => seqs.map((seq) => nodeAt(seq)[name]);
  return net(
    [...column(all, "counted"), ...column(all, "reserved")],
    [...column(beforeWindow, "counted"), ...column(beforeLiveGrants, "reserved")],
  );
}

/** The row for a term that follows `last`, given the sums of its children. */
export function rowAfter(
  last: { seq: number; at: number } | undefined,
  term: NewTerm,
  children: Sums[],
): HistoryTermRow {
  // If the clock went back, the term takes the later time, and so counts for longer rather than shorter.
  const place = { seq: (last?.seq ?? 0) + 1, at: Math.max(term.at, last?.at ?? 0) };
  return { ...term, ...place, ...netSums([sumsOf(term.state, term.amount), ...children]) };
}

export async function appendTerm(sql: Sql, term: NewTerm): Promise<void> {
  const last = await lastTerm(sql, term);
  const children = childrenOf((last?.seq ?? 0) + 1);
  await sql.insert("history_terms", rowAfter(last, term, children.map(await readNodes(sql, term, children))));
}

export async function changeState(sql: Sql, term: HistoryTermRow, state: TermState): Promise<void> {
  if (state === term.state) return;
  const { total, group_key, amount } = term;
  const seqs = nodesIncluding(term.seq, (await lastTerm(sql, term))?.seq ?? 0);
  const nodeAt = await readNodes(sql, term, seqs);
  for (const seq of seqs) {
    const sums = netSums([nodeAt(seq), sumsOf(state, amount)], [sumsOf(term.state, amount)]);
    await sql.update("history_terms", { total, group_key, seq }, seq === term.seq ? { state, ...sums } : sums);
  }
}

/**
 * True when a later action was allowed after this grant's reservation had lapsed. The grant then looks unexpired only to
 * a clock that is behind, or was set back, and its share of the total may have gone to that other action.
 */
export async function reservationHasLapsed(sql: Sql, position: number): Promise<boolean> {
  for (const term of await sql.list("history_terms", { position })) {
    const last = term.state === "reserved" ? await lastTerm(sql, term) : undefined;
    if (last && term.at < oldestLiveGrant(last.at)) return true;
  }
  return false;
}
