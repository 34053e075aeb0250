import { Expression } from "./cel/expression.js";
import { isSignal, isTotal, nameOf } from "./cel/syntax.js";
import type { Member, VariableTypes } from "./cel/tree.js";
import type { PolicyDefinition } from "./definition.js";
import { compileParams, type Param } from "./params.js";
import type { Action, Rule } from "./schema.js";
import { inScope, isPattern } from "./scope.js";
import { commonTypesOf, withParamTypes } from "./variable-types.js";

export interface CompiledRule extends Rule {
  condition: Expression;
}

/** All that the policy says about one operation. */
export interface Operation {
  /** No scope grants it: the policy refuses undeclared operations, or it only looks like one that the policy names. */
  refused: boolean;
  reversible: boolean;
  idempotent: boolean;
  params: Param[];
  /** Those with `observe` too. */
  rules: CompiledRule[];
  /** The variables, or members of them, that its enforced rules read. */
  members: Member[];
  /** The names of the signals that its rules read. */
  signals: string[];
  /** The names of the totals that its rules read. */
  history: string[];
}

const UNDECLARED: Action = { reversible: false, params: {} };

/** Every operation that the policy names in full, anywhere. */
export function namedOperations(definition: PolicyDefinition): string[] {
  const named = [...restrictedBy(definition), ...definition.tiers.flatMap(({ scope }) => scope)];
  return [...new Set([...Object.keys(definition.actions), ...named.filter((name) => !isPattern(name))])];
}

function restrictedBy({ rules, history = {} }: PolicyDefinition): string[] {
  return [...rules.flatMap(({ action }) => action), ...Object.values(history).flatMap(({ of }) => of)];
}

/** What is left of a name without letter case, spaces, invisible characters and trailing punctuation. */
export function skeletonOf(operation: string): string {
  const visible = operation.normalize("NFKC").replace(/[\s\p{Default_Ignorable_Code_Point}]/gu, "");
  return visible.toUpperCase().replace(/[\p{P}\p{S}]+$/u, "");
}

/** Compiles each operation that the policy names. Any other name comes from a caller, and is never remembered. */
export function indexOperations(definition: PolicyDefinition): (name: string) => Operation {
  const declared = new Map(Object.entries(definition.actions));
  const named = new Set(namedOperations(definition));
  const common = commonTypesOf(definition);
  const general = definition.rules.map((rule) => compileRule(rule, common));

  // A tool may well take "Files.Delete " for files.delete, though no rule on files.delete would match it.
  const declaredSkeletons = new Set([...declared.keys()].map(skeletonOf));
  const restrictedSkeletons = new Set(
    restrictedBy(definition)
      .filter((name) => named.has(name))
      .map(skeletonOf),
  );
  const isRefused = (name: string): boolean => {
    const skeleton = skeletonOf(name);
    const looksAlike = declaredSkeletons.has(skeleton) || (!named.has(name) && restrictedSkeletons.has(skeleton));
    return definition.undeclared === "DENY" || looksAlike;
  };

  const compile = (name: string): Operation => {
    const action = declared.get(name);
    const rules = general.filter((rule) => inScope(rule.action, name));
    if (!action) return operationOf(UNDECLARED, rules, isRefused(name));
    const types = withParamTypes(common, action);
    return operationOf(
      action,
      rules.map((rule) => compileRule(rule, types)),
      false,
    );
  };
  const index = new Map([...named].map((name) => [name, compile(name)]));
  return (name) => index.get(name) ?? compile(name);
}

export function compileRule(rule: Rule, types: VariableTypes): CompiledRule {
  return { ...rule, condition: new Expression(rule.when, types, "boolean") };
}

function operationOf(action: Action, rules: CompiledRule[], refused: boolean): Operation {
  const reads = [...new Set(rules.flatMap(({ condition }) => condition.reads))];
  const read = rules.filter(({ observe }) => !observe).flatMap(({ condition }) => condition.members);
  const members = new Map(read.map((member) => [JSON.stringify(member), member]));
  return {
    refused,
    reversible: action.reversible,
    idempotent: action.idempotent ?? false,
    params: compileParams(action),
    rules,
    members: [...members.values()],
    signals: reads.filter(isSignal).map(nameOf),
    history: reads.filter(isTotal).map(nameOf),
  };
}
