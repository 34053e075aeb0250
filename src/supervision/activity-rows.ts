import { sql as fragment } from "kysely";
import type { DecisionRow } from "../store/schema.js";
import { type Prepared, prepared } from "../store/sql.js";

/** The actions between two places in time, neither included. Of actions at one time, the later entry is the newer. */
export interface Range {
  value: string;
  fromAt: number;
  fromPosition: number;
  toAt: number;
  toPosition: number;
  count: number;
}

type Column = "policy_id" | "agent" | "principal" | "operation" | "action_outcome";

/** Each repeats the condition of its partial index, so that the index is used. */
const INDEXES = {
  policy: ["policy_id"],
  noPolicy: [undefined, "policy_id is null"],
  agent: ["agent"],
  principal: ["principal", "principal is not null"],
  operation: ["operation"],
  notAllowed: ["action_outcome", "action_outcome <> 'ALLOW'"],
} satisfies Record<string, [Column | undefined, string?]>;

export type Index = keyof typeof INDEXES;

function reader(index: Index, order: "asc" | "desc"): Prepared<Range, DecisionRow> {
  const [column, condition = "follows is null"] = INDEXES[index] as [Column?, string?];
  return prepared((db, range: Range) =>
    db
      .selectFrom("decisions")
      .selectAll()
      .where("follows", "is", null)
      .where(fragment.raw<boolean>(condition))
      .$if(column !== undefined, (query) => query.where(column as Column, "=", range.value))
      .where(fragment<boolean>`(at, position) > (${range.fromAt}, ${range.fromPosition})`)
      .where(fragment<boolean>`(at, position) < (${range.toAt}, ${range.toPosition})`)
      // PostgreSQL does not take `is null` to fix a column, and would sort.
      .orderBy(column ?? "policy_id", order)
      .orderBy("at", order)
      .orderBy("position", order)
      .limit(range.count),
  );
}

const readers = (order: "asc" | "desc"): Record<Index, Prepared<Range, DecisionRow>> =>
  Object.fromEntries(Object.keys(INDEXES).map((index) => [index, reader(index as Index, order)])) as never;

/** The first decision of each action, from either end of a range. */
export const ACTIONS = { newest: readers("desc"), oldest: readers("asc") };
