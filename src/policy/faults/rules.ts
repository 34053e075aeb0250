import { Expression } from "../cel/expression.js";
import { isParam, isSignal, isTotal, nameOf } from "../cel/syntax.js";
import type { PolicyDefinition } from "../definition.js";
import { namedOperations } from "../operations.js";
import { didYouMean, type Fault } from "../problems.js";
import type { Action, TotalDefinition } from "../schema.js";
import { inScope } from "../scope.js";
import { commonTypesOf, withParamTypes } from "../variable-types.js";
import { expressionMistakes, type Mistake, parse } from "./expressions.js";

export function* ruleFaults(definition: PolicyDefinition): Generator<Fault> {
  const check = checker(definition);
  for (const [index, { id, action, when }] of definition.rules.entries()) {
    const [mistake] = check(when, "boolean", action);
    if (mistake) yield { ...mistake, path: ["rules", index, "when"], message: `rule "${id}" ${mistake.message}` };
  }
}

export function* historyFaults(definition: PolicyDefinition): Generator<Fault> {
  const check = checker(definition, pastActionMistakes);
  for (const [name, total] of Object.entries(definition.history ?? {})) {
    const mistakes = {
      when: check(total.when ?? "true", "boolean", total.of),
      sum: check(total.sum ?? "1", "number", total.of),
      per: groupMistakes(definition, total),
    };
    for (const [key, [mistake]] of Object.entries(mistakes)) {
      if (mistake) yield { ...mistake, path: ["history", name, key], message: `total "${name}" ${mistake.message}` };
    }
  }
}

type Check = (source: string, gives: Expression["gives"], patterns: string[]) => Generator<Mistake>;

/** An expression must make sense for every operation that it covers. */
function checker(definition: PolicyDefinition, also?: (expression: Expression) => Iterable<Mistake>): Check {
  const declared = new Map<string, Action>(Object.entries(definition.actions));
  const named = namedOperations(definition);
  const common = commonTypesOf(definition);
  return function* (source, gives, patterns) {
    const covered = named.filter((name) => inScope(patterns, name));
    for (const name of covered.length > 0 ? covered : patterns) {
      const expression = parse(source, withParamTypes(common, declared.get(name)), gives);
      if (!(expression instanceof Expression)) return yield expression;
      yield* also?.(expression) ?? [];
      const params = Object.keys(declared.get(name)?.params ?? {});
      for (const variable of expression.reads.filter((each) => isParam(each) && !params.includes(nameOf(each)))) {
        const fix = didYouMean(nameOf(variable), params) ?? "declare it under actions, or cover fewer operations";
        yield { message: `reads ${variable}, which ${name} does not declare`, fix };
      }
      yield* expressionMistakes(definition, expression);
    }
  };
}

/** A total that a version adds is filled from the ledger, which holds only what an action's own rules read. */
function pastActionMistakes({ reads }: Expression): Mistake[] {
  const fix = "a total may read only the action: params, target, resource, tier, agent, operation and now";
  return reads.filter((each) => isSignal(each) || isTotal(each)).map((each) => ({ message: `reads ${each}`, fix }));
}

/** An action that lacks a `per` value adds to no total, so a misspelt one would leave a cap at 0 for ever. */
function* groupMistakes({ actions }: PolicyDefinition, { of, per = [] }: TotalDefinition): Generator<Mistake> {
  const covered = Object.entries(actions).filter(([operation]) => inScope(of, operation));
  const params = covered.flatMap(([, action]) => Object.keys(action.params));
  for (const key of per.filter((each) => isParam(each) && !params.includes(nameOf(each)))) {
    const fix = didYouMean(nameOf(key), params) ?? "declare it under actions";
    yield { message: `is kept per ${key}, which ${of.join(" or ")} does not declare`, fix };
  }
}
