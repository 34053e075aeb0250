import { setImmediate as nextTurn } from "node:timers/promises";
import type { LedgerRecord } from "../../ledger/details.js";
import type { Total } from "../../policy/history.js";
import { compilePolicy, type PolicyDefinition } from "../../policy/policy.js";
import type { HistoryTermRow } from "../../store/schema.js";
import { prepared, type Sql } from "../../store/sql.js";
import { allowedActions } from "./allowed-actions.js";
import { childrenOf } from "./fenwick.js";
import { type NewTerm, rowAfter } from "./series.js";
import { stateOf, storedIdOf, termsOf } from "./terms.js";

const ROWS_AT_ONCE = 256;

const previousVersion = prepared((db, { id, position }: { id: string; position: number }) =>
  db
    .selectFrom("policies")
    .select("definition")
    .where("id", "=", id)
    .where("position", "<", position)
    .orderBy("position", "desc")
    .limit(1),
);

/** A new version keeps the totals that it leaves unchanged, drops the others, and fills its new ones from the ledger. */
export async function adoptTotals(
  sql: Sql,
  { entry, detail }: LedgerRecord<"policyPublished">,
  at: number,
  entries: Sql,
): Promise<void> {
  const policyId = entry.policy.id;
  const previous = await sql.first(previousVersion, { id: policyId, position: entry.index });
  if (!previous) return;
  const before = totalsIn(JSON.parse(previous.definition));
  const after = totalsIn(detail.definition);
  const notIn = (totals: Total[]) => (total: Total) => !totals.some(({ id }) => id === total.id);

  for (const total of before.filter(notIn(after))) await sql.remove("history_terms", { total: storedIdOf(total) });
  const added = after.filter(notIn(before));
  if (added.length > 0) await fill(sql, entries, policyId, added, at);
}

function totalsIn(definition: PolicyDefinition): Total[] {
  return definition.history ? [...compilePolicy(definition).history.values()] : [];
}

async function fill(sql: Sql, entries: Sql, policyId: string, totals: Total[], now: number): Promise<void> {
  const since = Math.min(...totals.map((total) => total.windowStart(now)));
  const covers = (operation: string): boolean => totals.some((total) => total.covers(operation));
  const append = appender();
  for await (const page of allowedActions(sql, entries, { policyId, since, covers })) {
    const rows = page.flatMap(({ decision, action, reports }) =>
      termsOf(totals, action).map((term) =>
        append({ position: decision.position, at: decision.at, state: stateOf(term, decision, reports), ...term }),
      ),
    );
    for (let from = 0; from < rows.length; from += ROWS_AT_ONCE)
      await sql.run((db) => db.insertInto("history_terms").values(rows.slice(from, from + ROWS_AT_ONCE)));
    // SQLite's queries resolve without a turn of the event loop, and a long window must not freeze the server.
    await nextTurn();
  }
}

/** Builds series in memory, keeping of each only the nodes that no later one includes yet. */
function appender(): (term: NewTerm) => HistoryTermRow {
  const edges = new Map<string, HistoryTermRow[]>();
  return (term) => {
    const key = term.total + term.group_key;
    const edge = edges.get(key) ?? [];
    const last = edge.at(-1);
    const children = edge.splice(edge.length - childrenOf((last?.seq ?? 0) + 1).length);
    const row = rowAfter(last, term, children);
    edges.set(key, [...edge, row]);
    return row;
  };
}
