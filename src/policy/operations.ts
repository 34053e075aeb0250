import type { PolicyDefinition } from "./definition.js";
import { Expression, type FactType, type FactTypes, typeOf } from "./expression.js";
import { compileParams, type Param } from "./params.js";
import type { Action, DeclaredType as ParamType, Rule } from "./schema.js";
import { inScope, isPattern } from "./scope.js";
import { type Fact, nameOf, paramFact } from "./syntax.js";

export interface CompiledRule extends Rule {
  condition: Expression;
}

/** All that the policy says about one operation. */
export interface Operation {
  reversible: boolean;
  idempotent: boolean;
  declared: Param[];
  params: { name: string; fact: Fact; type: ParamType }[];
  rules: CompiledRule[];
  /** The names of the signals that its rules read. */
  signals: string[];
  /** The names of the totals that its rules read. */
  history: string[];
}

const UNDECLARED: Action = { reversible: false, params: {} };

/** Compiles each operation that the policy names. Any other name comes from a caller, and is never remembered. */
export function indexOperations({ actions, rules, tiers }: PolicyDefinition): (name: string) => Operation {
  const declared = new Map(Object.entries(actions));
  const general = rules.map((rule) => compileRule(rule, UNDECLARED));
  const matching = (name: string): CompiledRule[] => general.filter((rule) => inScope(rule.action, name));
  const compile = (name: string): Operation => {
    const action = declared.get(name);
    if (!action) return operationOf(UNDECLARED, matching(name));
    const typed = matching(name).map((rule) => compileRule(rule, action));
    return operationOf(action, typed);
  };
  const named = [...declared.keys(), ...rules.flatMap((rule) => rule.action), ...tiers.flatMap((tier) => tier.scope)];
  const index = new Map([...new Set(named)].filter((name) => !isPattern(name)).map((name) => [name, compile(name)]));
  return (name) => index.get(name) ?? compile(name);
}

function compileRule(rule: Rule, action: Action): CompiledRule {
  return { ...rule, condition: new Expression(rule.when, factTypesOf(action), "boolean") };
}

function operationOf(action: Action, rules: CompiledRule[]): Operation {
  const { reversible, idempotent = false, params } = action;
  const reads = [...new Set(rules.flatMap((rule) => rule.condition.reads))];
  return {
    reversible,
    idempotent,
    declared: compileParams(action),
    history: reads.filter((fact) => fact.startsWith("history.")).map(nameOf),
    params: Object.entries(params).map(([name, type]) => ({ name, fact: paramFact(name), type })),
    rules,
    signals: [...new Set(rules.flatMap((rule) => rule.condition.signals))].map(nameOf),
  };
}

export function factTypesOf({ params }: Action = UNDECLARED): FactTypes {
  const types = Object.entries(params).map(([name, type]): [Fact, FactType] => [paramFact(name), factTypeOf(type)]);
  return new Map([...types, ["tier", "number"], ["target", "string"]]);
}

function factTypeOf(type: ParamType): FactType {
  if (!Array.isArray(type)) return typeof type === "string" ? type : "any";
  return new Set(type.map(typeOf)).size === 1 ? typeOf(type[0]) : "any";
}

export function isOfType(value: unknown, type: ParamType): boolean {
  if (Array.isArray(type)) return (type as unknown[]).includes(value);
  return type === "number" ? Number.isFinite(value) : typeof value === type;
}

export function describeType(type: ParamType): string {
  return Array.isArray(type) ? `one of ${type.join(", ")}` : `a ${type}`;
}
