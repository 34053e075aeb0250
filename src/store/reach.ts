import type { Columns, Compiled } from "./statement.js";

/** The rows that a statement can read or change: those of its tables whose `matched` columns have the values in `args`. */
export interface Reach extends Pick<Compiled, "tables" | "matched"> {
  args: object;
}

/** Only these compare in the database as they do here. */
export const isKey = (value: unknown): value is string | number =>
  typeof value === "string" || typeof value === "number";

/** False only when no row can be within both. */
export function mayOverlap(a: Reach, b: Reach): boolean {
  const differs = (column: string): boolean => {
    const [one, other] = [(a.args as Columns)[column], (b.args as Columns)[column]];
    return b.matched.includes(column) && isKey(one) && typeof one === typeof other && one !== other;
  };
  return shareTable(a, b) && !a.matched.some(differs);
}

export function shareTable(a: Pick<Reach, "tables">, b: Pick<Reach, "tables">): boolean {
  return a.tables.some((table) => b.tables.includes(table));
}
