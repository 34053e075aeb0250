import { Decimal } from "decimal.js";
import type { HistoryTermRow, TermState } from "../../store/schema.js";

// A Fenwick tree over a series of terms, numbered from 1. Node n sums the last `span(n)` terms up to n. So a prefix's sum
// reads log n nodes, an append writes one, and a change to an old term rewrites log n.

/** Enough digits to add any doubles without rounding. */
const Exact = Decimal.clone({ precision: 1000 });
const ZERO = new Exact(0);

export type Sums = Pick<HistoryTermRow, "counted" | "reserved">;

/** The lowest set bit. Bitwise operators would wrap at 32 bits. */
function span(seq: number): number {
  let size = 1;
  while (seq % (2 * size) === 0) size *= 2;
  return size;
}

/** The nodes that together cover the terms after `after`, up to `last`. `after` must be one of the boundaries on the way. */
export function nodesCovering(last: number, after = 0): number[] {
  const nodes: number[] = [];
  for (let seq = last; seq > after; seq -= span(seq)) nodes.push(seq);
  return nodes;
}

/** The nodes whose sums a new node includes, besides its own term. */
export function childrenOf(seq: number): number[] {
  return nodesCovering(seq - 1, seq - span(seq));
}

/** The nodes that include a term, in a series of this length. */
export function nodesIncluding(term: number, length: number): number[] {
  const nodes: number[] = [];
  for (let seq = term; seq <= length; seq += span(seq)) nodes.push(seq);
  return nodes;
}

export function sumsOf(state: TermState, amount: string): Sums {
  return { counted: state === "counted" ? amount : "0", reserved: state === "reserved" ? amount : "0" };
}

/** Decimal text with no exponent. */
export function net(added: string[], subtracted: string[] = []): string {
  let sum = ZERO;
  for (const amount of added) if (amount !== "0") sum = sum.plus(amount);
  for (const amount of subtracted) if (amount !== "0") sum = sum.minus(amount);
  return sum.toFixed();
}

export function netSums(added: Sums[], subtracted: Sums[] = []): Sums {
  const of = (column: keyof Sums): string =>
    net(
      added.map((sums) => sums[column]),
      subtracted.map((sums) => sums[column]),
    );
  return { counted: of("counted"), reserved: of("reserved") };
}
