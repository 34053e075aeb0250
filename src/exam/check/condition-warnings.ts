import type { ASTNode } from "@marcbachmann/cel-js";
import { withinBudget } from "../../policy/cel/budget.js";
import type { Expression } from "../../policy/cel/expression.js";
import { combinationsOf, standInsFor } from "../../policy/cel/stand-ins.js";
import { callAt, constantsAt, isTotal, type Variable } from "../../policy/cel/syntax.js";
import type { Value } from "../../policy/cel/values.js";
import type { Mistake } from "../../policy/faults/expressions.js";
import type { Policy } from "../../policy/policy.js";
import { didYouMean } from "../../policy/problems.js";
import type { Rule } from "../../policy/schema.js";
import { inScope, isPattern } from "../../policy/scope.js";
import { literalWarnings } from "./literal-warnings.js";

/** Conditions that can never be true, or that have a part which can never be. */
export function conditionWarnings(policy: Policy, rule: Rule): Mistake[] {
  const declared = Object.keys(policy.actions).filter((name) => inScope(rule.action, name));
  const covered = declared.length > 0 ? declared : rule.action.filter((name) => !isPattern(name));
  const conditions = (covered.length > 0 ? covered : rule.action).flatMap(
    (name) => policy.operation(name).rules.find(({ id }) => id === rule.id)?.condition ?? [],
  );
  const [first] = conditions;
  if (!first) return [];
  const mistakes = [...impossibleValues(first, conditions), ...literalWarnings(first)];
  if (mistakes.length > 0 || !conditions.every(isNeverTrue)) return mistakes;
  return [
    { message: "can never match: its condition is false for every value", fix: "correct it, or remove the rule" },
  ];
}

/** `conditions` are the same text, typed for each operation that the rule covers. */
function* impossibleValues({ tree }: Expression, conditions: Expression[]): Generator<Mistake> {
  for (const [index, use] of tree.nodes.entries()) {
    const lists = conditions.map(
      (each) => each.tree.schemaAt(each.tree.nodes[index]?.node as ASTNode, each.types)?.enum,
    );
    const isEquality = ["==", "!=", "in"].includes(use.parent?.op ?? "");
    if (!isEquality || !lists.every(Array.isArray)) continue;
    const values = [...new Set(lists.flat().map(String))];
    for (const constant of constantsAt(use) ?? []) {
      if (typeof constant !== "string" || values.includes(constant)) continue;
      const fix = didYouMean(constant, values) ?? `its values are ${values.join(", ")}`;
      const compared = use.variable ?? use.node.input.slice(use.node.start, use.node.end);
      yield { message: `compares ${compared} with "${constant}", which it can never be`, fix };
    }
  }
}

/** A variable whose values cannot be listed is left unknown, which can never make a condition false by itself. */
function isNeverTrue(condition: Expression): boolean {
  const choices = condition.reads.map((variable): [Variable, Value[] | undefined] => [
    variable,
    valuesToTry(variable, condition),
  ]);
  const combinations = combinationsOf(
    new Map(),
    choices.filter(([, values]) => values),
  );
  return withinBudget((budget) => combinations?.every((each) => condition.evaluate(each, budget) === false)) ?? false;
}

function valuesToTry(variable: Variable, condition: Expression): Value[] | undefined {
  const isTested = condition.tree.nodes.some(
    (use) => use.variable === variable && use.parent && callAt(use.parent)?.name === "has",
  );
  if (isTested) return undefined;
  const schema = condition.types.get(variable) ?? {};
  if (Array.isArray(schema.enum)) return schema.enum;
  const standIns = standInsFor(variable, [condition]);
  if (!standIns?.every((value) => typeof value === "number")) return standIns;
  const { minimum = isTotal(variable) ? 0 : -Infinity, maximum = Infinity } = schema as Record<string, number>;
  return standIns.map((value) => Math.min(maximum, Math.max(minimum, value)));
}
