import { type Expression, sql as fragment, type QueryCreator } from "kysely";
import { oldestLiveGrant } from "../../gate/grants.js";
import { LedgerFault } from "../../ledger/records.js";
import type { HistoryTermRow, Schema, TermState } from "../../store/schema.js";
import { type Dialect, type Prepared, prepared, type Sql } from "../../store/sql.js";
import { childrenOf, net, netSums, nodesCovering, nodesIncluding, type Sums, sumsOf } from "./fenwick.js";

/** The terms of one total that share their `per` values, in the order that they were allowed. */
export type Series = Pick<HistoryTermRow, "total" | "group_key">;

export type NewTerm = Omit<HistoryTermRow, "seq" | keyof Sums>;

type Node = Pick<HistoryTermRow, "seq" | "at" | keyof Sums>;

const NODE = ["seq", "at", "counted", "reserved"] as const;
const TERM_AS_NODE = NODE.map((column) => `history_terms.${column}` as const);

const termsIn = (db: QueryCreator<Schema>, { total, group_key }: Series) =>
  db.selectFrom("history_terms").where("total", "=", total).where("group_key", "=", group_key);

const LATER = fragment`nodes`.as("later");
/** Clearing a node's lowest bit gives the one that covers the terms just before its own. */
const NEXT_SEQ = fragment<number>`later.seq & (later.seq - 1)`;

/** Asked for an equal `seq`, PostgreSQL may scan the whole series by time. This can only search the primary key. */
const nearestNode = (db: QueryCreator<Schema>, series: Series, seq: number | Expression<number>) =>
  termsIn(db, series).select(NODE).where("seq", "<=", seq).orderBy("seq", "desc").limit(1);

function nextNode(db: QueryCreator<Schema>, series: Series, dialect: Dialect): Expression<Node> {
  return dialect === "postgres"
    ? db
        .selectFrom(LATER)
        .crossJoinLateral(nearestNode(db, series, NEXT_SEQ).as("nearest"))
        .selectAll("nearest")
    : termsIn(db, series)
        .select(TERM_AS_NODE)
        .innerJoin(LATER, (join) => join.on("history_terms.seq", "=", NEXT_SEQ));
}

/** The nodes that add up to the terms whose position or time is below a bound. */
const prefixBelow = (column: "position" | "at"): Prepared<Series & { bound: number }, Node> =>
  prepared(
    (db, args, dialect) => {
      const below = termsIn(db, args).select(NODE).where(column, "<", args.bound);
      const last = (column === "at" ? below.orderBy("at", "desc") : below).orderBy("seq", "desc").limit(1);
      return db
        .withRecursive("nodes", () =>
          db
            .selectFrom(last.as("last"))
            .selectAll()
            .unionAll(nextNode(db, args, dialect)),
        )
        .selectFrom("nodes")
        .selectAll();
    },
    ["total", "group_key"],
  );

const PREFIXES = { position: prefixBelow("position"), at: prefixBelow("at") };

/** Taking a missing node for zero would lower a total. */
const missingTerm = (seq: number): LedgerFault => new LedgerFault(`term ${seq} of a running total is missing`);

/** Its last term comes first. By default it is the whole series. */
async function readPrefix(
  sql: Sql,
  { total, group_key }: Series,
  below: keyof typeof PREFIXES = "position",
  bound = Number.MAX_SAFE_INTEGER,
): Promise<readonly Node[]> {
  const nodes = (await sql.lookUp(PREFIXES[below], { total, group_key, bound })).toSorted((a, b) => b.seq - a.seq);
  const missing = nodesCovering(nodes[0]?.seq ?? 0).find((seq, i) => nodes[i]?.seq !== seq);
  if (missing !== undefined) throw missingTerm(missing);
  return nodes;
}

const nodeUpTo = prepared((db, args: Series & { seq: number }) => nearestNode(db, args, args.seq));

async function readNode(sql: Sql, { total, group_key }: Series, seq: number): Promise<Node> {
  const node = await sql.first(nodeUpTo, { total, group_key, seq });
  if (node?.seq !== seq) throw missingTerm(seq);
  return node;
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
  const all = await readPrefix(sql, series, "position", before);
  const [last] = all;
  if (!last || last.at < from) return "0";
  // The window is one prefix of the series less another.
  const beforeWindow = await readPrefix(sql, series, "at", from);
  const liveFrom = Math.max(from, oldestLiveGrant(now));
  const hasLiveGrants = last.at >= liveFrom && all.some(({ reserved }) => reserved !== "0");
  const beforeLiveGrants = hasLiveGrants ? await readPrefix(sql, series, "at", liveFrom) : all;
  return net(
    all.flatMap(({ counted, reserved }) => [counted, reserved]),
    [...beforeWindow.map(({ counted }) => counted), ...beforeLiveGrants.map(({ reserved }) => reserved)],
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
  return Object.assign({}, term, place, netSums([sumsOf(term.state, term.amount), ...children]));
}

export async function appendTerm(sql: Sql, term: NewTerm): Promise<void> {
  const nodes = await readPrefix(sql, term);
  const [last] = nodes;
  await sql.insert("history_terms", rowAfter(last, term, nodes.slice(0, childrenOf((last?.seq ?? 0) + 1).length)));
}

export async function changeState(sql: Sql, term: HistoryTermRow, state: TermState): Promise<void> {
  if (state === term.state) return;
  const { total, group_key, amount } = term;
  const [last] = await readPrefix(sql, term);
  for (const seq of nodesIncluding(term.seq, last?.seq ?? 0)) {
    const node = await readNode(sql, term, seq);
    const sums = netSums([node, sumsOf(state, amount)], [sumsOf(term.state, amount)]);
    // With its time too, either index leads straight to the row.
    await sql.update(
      "history_terms",
      { total, group_key, at: node.at, seq },
      seq === term.seq ? { state, ...sums } : sums,
    );
  }
}

/**
 * True when a later action was allowed after this grant's reservation had lapsed. The grant then looks unexpired only to
 * a clock that is behind, or was set back, and its share of the total may have gone to that other action.
 */
export async function reservationHasLapsed(sql: Sql, position: number): Promise<boolean> {
  for (const term of await sql.list("history_terms", { position })) {
    const [last] = term.state === "reserved" ? await readPrefix(sql, term) : [];
    if (last && term.at < oldestLiveGrant(last.at)) return true;
  }
  return false;
}
