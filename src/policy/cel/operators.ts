import { type Budget, weightOf } from "./budget.js";
import { equals, isIn, keyOf, order } from "./comparison.js";
import { add, divide, type Exact, multiply, remainder, stepsFor, subtract } from "./numbers.js";
import { Duration, Instant, instantAt } from "./time.js";
import { FAILED, isMap, isNumber, type Result, type Value } from "./values.js";

/** `mixed` is true where the policy declared that the operands may be of different types. */
export type Operator = (a: Value, b: Value, budget: Budget, mixed: boolean) => Result;

const ordering =
  (holds: (order: number) => boolean): Operator =>
  (a, b, budget) => {
    const sign = order(a, b, budget);
    return sign === undefined ? FAILED : holds(sign);
  };

function numeric(apply: (a: Exact, b: Exact) => Exact | undefined, otherwise?: Operator): Operator {
  return (a, b, budget, mixed) => {
    if (!isNumber(a) || !isNumber(b)) return otherwise ? otherwise(a, b, budget, mixed) : FAILED;
    // Whole numbers take the slow way too when a quotient has a fraction, or a result is large.
    budget.spend(stepsFor(a, b));
    const result = apply(a, b) ?? FAILED;
    if (!Number.isSafeInteger(result)) budget.spend(DECIMAL_RESULT_STEPS);
    return result;
  };
}

const DECIMAL_RESULT_STEPS = 30;

function plus(a: Value, b: Value, budget: Budget): Result {
  budget.spend(weightOf(a) + weightOf(b));
  if (typeof a === "string" && typeof b === "string") return a + b;
  if (Array.isArray(a) && Array.isArray(b)) return a.concat(b);
  if (a instanceof Uint8Array && b instanceof Uint8Array) return Buffer.concat([a, b]);
  if (a instanceof Duration && b instanceof Duration) return new Duration(a.nanos + b.nanos);
  const shifts = (a instanceof Instant && b instanceof Duration) || (a instanceof Duration && b instanceof Instant);
  return shifts ? (instantAt(a.nanos + b.nanos) ?? FAILED) : FAILED;
}

function minus(a: Value, b: Value): Result {
  if (a instanceof Instant && b instanceof Duration) return instantAt(a.nanos - b.nanos) ?? FAILED;
  const alike = (a instanceof Instant && b instanceof Instant) || (a instanceof Duration && b instanceof Duration);
  return alike ? new Duration(a.nanos - b.nanos) : FAILED;
}

/** `owner[key]` and `owner.key`. */
function member(owner: Value, key: Value, budget: Budget): Result {
  if (Array.isArray(owner)) return typeof key === "number" && key in owner ? (owner[key] as Value) : FAILED;
  const name = keyOf(key, budget);
  return name !== undefined && isMap(owner) && Object.hasOwn(owner, name) ? (owner[name] as Value) : FAILED;
}

export const not = (result: Result): Result => (typeof result === "boolean" ? !result : FAILED);

/** The binary operators that need both of their operands. */
export const OPERATORS = {
  "==": equals,
  "!=": (a, b, budget, mixed) => not(equals(a, b, budget, mixed)),
  in: isIn,
  "<": ordering((sign) => sign < 0),
  "<=": ordering((sign) => sign <= 0),
  ">": ordering((sign) => sign > 0),
  ">=": ordering((sign) => sign >= 0),
  "+": numeric(add, plus),
  "-": numeric(subtract, minus),
  "*": numeric(multiply),
  "/": numeric(divide),
  "%": numeric(remainder),
  "[]": member,
} satisfies Record<string, Operator>;
