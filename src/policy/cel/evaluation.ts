import type { Budget } from "./budget.js";
import { keyOf } from "./comparison.js";
import { type Loop, unsettled } from "./loops.js";
import type { Operator } from "./operators.js";
import type { Patterns } from "./patterns.js";
import { isSignal, type Local, type Variable } from "./syntax.js";
import { FAILED, isFailure, isMap, keysOf, type Result, UNKNOWN, type Value } from "./values.js";

/** The values that are known. An optional parameter that was left out is present, as `undefined`. */
export type Bindings = ReadonlyMap<Variable, Value | undefined>;

export interface Scope {
  bindings: Bindings;
  budget: Budget;
  patterns: Patterns;
  locals?: Map<Local, Value>;
}

/** A part of an expression, ready to evaluate. */
export type Run = (scope: Scope) => Result;

/** `null` is a value, so `??` will not do. */
const orElse = (result: Result | undefined, failure: Result): Result => (result === undefined ? failure : result);

export function constant(value: Value | undefined): Run {
  const result = orElse(value, FAILED);
  return () => result;
}

export function read(variable: Variable): Run {
  const failure = isSignal(variable) ? UNKNOWN : FAILED;
  return ({ bindings }) => orElse(bindings.get(variable), failure);
}

/** Needs all of its operands. If one has failed, no value of an unknown signal in another would help. */
export function strict(operands: Run[], apply: (values: Value[], scope: Scope) => Result | undefined): Run {
  return (scope) => {
    const values = operands.map((operand) => operand(scope));
    if (values.some(isFailure)) return values.includes(FAILED) ? FAILED : UNKNOWN;
    return orElse(apply(values as Value[], scope), FAILED);
  };
}

/** As {@link strict}, for the operators, which are most of every rule. */
export function binary(operator: Operator, left: Run, right: Run, mixed = false): Run {
  return (scope) => {
    const a = left(scope);
    const b = right(scope);
    if (isFailure(a) || isFailure(b)) return a === FAILED || b === FAILED ? FAILED : UNKNOWN;
    return operator(a, b, scope.budget, mixed);
  };
}

/** Either side can settle it: `false && unknown` and `unknown && false` are both false. */
export function logical(settling: boolean, left: Run, right: Run): Run {
  return (scope) => {
    const a = left(scope);
    if (a === settling) return settling;
    const b = right(scope);
    return b === settling || (a === !settling && b === a) ? b : unsettled(a, b);
  };
}

export function choice(condition: Run, ifTrue: Run, ifFalse: Run): Run {
  return (scope) => {
    const holds = condition(scope);
    return holds === true ? ifTrue(scope) : holds === false ? ifFalse(scope) : unsettled(holds, holds);
  };
}

/** Loops over a list's items or a map's keys. Each turn costs `stepsPerItem`. */
export function repeat(loop: Loop, local: Local, source: Run, bodies: Run[], stepsPerItem: number): Run {
  return (scope) => {
    const collection = source(scope);
    if (isFailure(collection)) return collection;
    const items = isMap(collection) ? keysOf(collection, scope.budget) : collection;
    const [first, second] = bodies.map((body) => (item: Value): Result => {
      scope.budget.spend(stepsPerItem);
      return body(withLocal(scope, local, item));
    });
    return Array.isArray(items) && first ? loop(items, first, second) : FAILED;
  };
}

export function bind(local: Local, source: Run, body: Run): Run {
  return (scope) => {
    const value = source(scope);
    return isFailure(value) ? value : body(withLocal(scope, local, value));
  };
}

/** Each local has an entry of its own, so an inner name never overwrites an outer one. */
function withLocal(scope: Scope, local: Local, value: Value): Scope {
  scope.locals ??= new Map();
  scope.locals.set(local, value);
  return scope;
}

/** A map literal, from its keys and values in turn. */
export function mapOf(parts: Value[], { budget }: Scope): Result {
  const map: Record<string, Value> = Object.create(null);
  for (let index = 0; index < parts.length; index += 2) {
    const key = keyOf(parts[index] as Value, budget);
    if (key === undefined) return FAILED;
    map[key] = parts[index + 1] as Value;
  }
  return map;
}
