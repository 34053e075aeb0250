import { findRecord, type StoredRecord } from "../ledger/records.js";
import { strictest } from "../policy/outcome.js";
import type { Policy } from "../policy/policy.js";
import type { Rule } from "../policy/schema.js";
import { inScope } from "../policy/scope.js";
import { prepared, type Sql } from "../store/sql.js";
import { INSIGHT_WINDOW, type ObservedRule } from "../views/insight.js";
import { unlessDamaged } from "./damage.js";
import { conditionOf } from "./ruling.js";

type Decided = StoredRecord<"actionDecided">;

const EXAMPLES = 5;

const latestDecisions = prepared((db) =>
  db
    .selectFrom("decisions")
    .select(["position", "policy_id", "operation", "follows"])
    .orderBy("position", "desc")
    .limit(INSIGHT_WINDOW.decisions),
);

/** What each `observe` rule of one version made of recent actions. */
export async function observedRules(sql: Sql, policy: Policy): Promise<ObservedRule[]> {
  const rules = policy.rules.filter(({ observe }) => observe);
  if (rules.length === 0) return [];
  const records: Decided[] = [];
  for (const { position, policy_id, operation, follows } of await sql.all(latestDecisions, {})) {
    if (policy_id !== policy.id || follows || !rules.some(({ action }) => inScope(action, operation))) continue;
    const record = await unlessDamaged(findRecord(sql, "actionDecided", { position }));
    if (record?.detail.policyVersion === policy.version && reachedRules(record)) records.push(record);
  }
  return rules.map((rule) => tally(rule, records));
}

const reachedRules = ({ detail: { ruling } }: Decided): boolean =>
  ruling !== undefined && ruling.reason !== "outOfScope" && ruling.reason !== "invalidParams";

function tally(rule: Rule, records: Decided[]): ObservedRule {
  const tried = records.filter(({ detail }) => inScope(rule.action, detail.action.operation));
  const results = tried.flatMap(({ entry, detail }) =>
    (detail.ruling?.observed ?? []).filter((each) => each.rule === rule.id).map((each) => ({ ...each, entry })),
  );
  const changed = results.filter(({ outcome, entry }) => strictest([outcome, entry.outcome]) !== entry.outcome);
  return {
    id: rule.id,
    when: conditionOf(rule),
    outcome: rule.then,
    tried: tried.length,
    matched: results.filter(({ evaluated }) => evaluated).length,
    notEvaluated: results.filter(({ evaluated }) => !evaluated).length,
    changed: changed.length,
    examples: changed.slice(0, EXAMPLES).map(({ entry }) => entry.decisionId),
  };
}
