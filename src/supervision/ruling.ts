import type { StoredRecord } from "../ledger/records.js";
import { memberAt } from "../policy/cel/values.js";
import type { CompiledRule } from "../policy/operations.js";
import type { Policy } from "../policy/policy.js";
import { readParams } from "../policy/rules.js";
import type { RuleResult, Ruling } from "../policy/ruling.js";
import type { Rule } from "../policy/schema.js";
import { bindingsOf, type Situation } from "../policy/situation.js";
import type { SignalValue } from "../signals/input.js";
import type { RuleView, RulingView } from "../views/ruling.js";
import { viewTotal } from "./totals.js";
import type { Viewer } from "./viewer.js";

type Decided = StoredRecord<"actionDecided">;

/** The rules and totals behind a decision, from what it recorded. Empty if it never reached the rules. */
export async function viewRuling({ gate, sql }: Viewer, record: Decided): Promise<RulingView> {
  const { entry, detail } = record;
  const { ruling, policyVersion, action, evaluation } = detail;
  if (!ruling || !policyVersion || entry.policy === null) return { rules: [], totals: [] };
  const { policy } = await gate.policies.of(sql, { policy_id: entry.policy, policy_version: policyVersion });
  const credentialId = evaluation?.inputs.find(({ name }) => name === "credential")?.value;
  const credential = await sql.find("credentials", { id: String(credentialId) });
  const read = readParams(policy, action.operation, action.params);
  const params = "params" in read ? read.params : {};
  const history = new Map([...recorded(record, "history:")].map(([name, value]) => [name, String(value)]));
  const signals = recorded(record, "signal:");
  const situation = { ...action, params, signals, history, tier: credential?.tier ?? 0, now: Date.parse(entry.at) };

  const operation = policy.operation(action.operation);
  const bindings = bindingsOf(policy, situation, params);
  return {
    rules: resultsIn(policy, ruling).flatMap(({ rule: id, outcome, evaluated }) => {
      const rule = operation.rules.find((each) => each.id === id);
      if (!rule) return [];
      const { observe = false, approvals, message } = rule;
      const when = conditionOf(rule);
      return { id, when, outcome, evaluated, observe, approvals, message, values: valuesRead(rule, situation) };
    }),
    totals: operation.history.map((name) => viewTotal(policy, name, history.get(name), operation.rules, bindings)),
  };
}

/** Undefined for a rule that always applies. */
export const conditionOf = ({ when }: Rule): string | undefined => (when.trim() === "true" ? undefined : when);

/** The established inputs of one kind, by the rest of their names. */
function recorded({ detail }: Decided, prefix: string): Map<string, SignalValue> {
  const inputs = detail.evaluation?.inputs ?? [];
  return new Map(
    inputs.flatMap(({ name, value }) =>
      name.startsWith(prefix) && value !== undefined ? [[name.slice(prefix.length), value]] : [],
    ),
  );
}

/** Version 0.1 recorded only the deciding rule and those that could not be evaluated. */
function resultsIn({ rules }: Policy, { restrictions, observed = [], rule, unknownRules }: Ruling): RuleResult[] {
  const named = rules.filter(({ id }) => id === rule || unknownRules.includes(id));
  const enforced =
    restrictions ??
    named.map(({ id, then, whenUnknown }) => {
      const evaluated = !unknownRules.includes(id);
      return { rule: id, outcome: evaluated ? then : whenUnknown, evaluated };
    });
  return [...enforced, ...observed];
}

function valuesRead({ condition }: CompiledRule, situation: Situation): RuleView["values"] {
  const { signals, history, now } = situation;
  const given = { ...situation, signals: Object.fromEntries(signals), now: now && new Date(now) };
  const values = condition.members.map(({ variable, keys }): [string, string | undefined] => {
    const [group, name = ""] = variable.split(".");
    // A total stays decimal text, since JSON would round a long one.
    const json =
      group === "history"
        ? history?.get(name)?.toString()
        : JSON.stringify(memberAt(given, [...variable.split("."), ...keys]));
    return [[variable, ...keys].join("."), json];
  });
  return [...new Map(values)].map(([name, json]) => ({ name, json }));
}
