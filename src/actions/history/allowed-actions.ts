import { LRUCache } from "lru-cache";
import { existing } from "../../ledger/projection.js";
import { LedgerFault, openRecord, requestOf, type StoredRecord } from "../../ledger/records.js";
import type { CountedAction } from "../../policy/history.js";
import type { DecideRequest } from "../../protocol/payloads.js";
import type { CredentialRow, DecisionRow, ReportRow } from "../../store/schema.js";
import { prepared, type Sql } from "../../store/sql.js";

export interface AllowedAction {
  decision: DecisionRow;
  action: CountedAction;
  reports: ReportRow[];
}

export interface Selection {
  policyId: string;
  since: number;
  covers(operation: string): boolean;
}

const PAGE_SIZE = 256;

const allowedAfter = prepared((db, args: { policyId: string; since: number; after: number }) =>
  db
    .selectFrom("decisions")
    .selectAll()
    .where("position", ">", args.after)
    .where("policy_id", "=", args.policyId)
    .where("at", ">=", args.since)
    .where("outcome", "=", "ALLOW")
    .where("redeems", "is", null)
    .orderBy("position")
    .limit(PAGE_SIZE),
);

/** Past actions that `decide` allowed, oldest first, a page at a time. Their parameters are read from `entries`. */
export async function* allowedActions(sql: Sql, entries: Sql, selection: Selection): AsyncGenerator<AllowedAction[]> {
  const { policyId, since, covers } = selection;
  const actionOf = actionReader(sql);
  for (let after = -1; ; ) {
    const page = await sql.all(allowedAfter, { policyId, since, after });
    const decisions = page.filter(({ operation }) => covers(operation));
    if (decisions.length > 0) yield await withDetails(sql, entries, decisions, actionOf);
    const last = page[PAGE_SIZE - 1];
    if (!last) return;
    after = last.position;
  }
}

async function withDetails(
  sql: Sql,
  entries: Sql,
  decisions: DecisionRow[],
  actionOf: ActionReader,
): Promise<AllowedAction[]> {
  const [ids, positions] = [decisions.map(({ id }) => id), decisions.map(({ position }) => position)];
  const reports = await sql.run((db) => db.selectFrom("reports").selectAll().where("decision_id", "in", ids));
  const rows = await entries.run((db) => db.selectFrom("entries").selectAll().where("position", "in", positions));
  const rowAt = new Map(rows.map((row) => [row.position, row]));

  const actions: AllowedAction[] = [];
  for (const decision of decisions) {
    const row = rowAt.get(decision.position);
    if (!row) throw new LedgerFault("it is missing", decision.position);
    actions.push({
      decision,
      action: await actionOf(openRecord(row) as StoredRecord<"actionDecided">),
      reports: reports.filter(({ decision_id }) => decision_id === decision.id),
    });
  }
  return actions;
}

export type ActionReader = (record: StoredRecord<"actionDecided">) => Promise<CountedAction>;

/** Reads a recorded action as totals see it. Its agent must have had a credential in force. */
export function actionReader(sql: Sql): ActionReader {
  const credentials = new LRUCache<string, CredentialRow>({
    max: 10_000,
    fetchMethod: (id) => sql.find("credentials", { id }),
  });
  return async (record) => {
    const { action, taskId, evaluation } = record.detail;
    const credentialId = evaluation?.inputs.find(({ name }) => name === "credential")?.value;
    const { agent, tier } = existing(await credentials.fetch(String(credentialId)));
    // Older entries have the task only in their signed request.
    const task = taskId ?? requestOf<DecideRequest>(record)?.payload.taskId;
    return { ...action, agent, tier, task, now: Date.parse(record.entry.at) };
  };
}
