import { type Budget, weightOf } from "./budget.js";
import { compareExact, type Exact, stepsFor } from "./numbers.js";
import type { Instant } from "./time.js";
import { type CelMap, FAILED, isMap, keysOf, kindOf, type TypeName, type Value } from "./values.js";

type Truth = boolean | typeof FAILED;

/**
 * Whether two values are equal. In plain CEL `5 == "blocked"` is false, which would let a value of the wrong type slip
 * past a rule. Here it fails, unless `mixed` says that the policy declared several types.
 */
export function equals(a: Value, b: Value, budget: Budget, mixed: boolean): Truth {
  budget.spend(1);
  const [kind, otherKind] = [kindOf(a), kindOf(b)];
  if (!kind || !otherKind) return FAILED;
  if (kind !== otherKind) return mixed ? false : FAILED;
  switch (kind) {
    case "null":
      return true;
    case "type":
      return (a as TypeName).kind === (b as TypeName).kind;
    case "bytes":
    case "list":
      return sameItems(a as Value[], b as Value[], budget, mixed);
    case "map": {
      const [keys, otherKeys] = [keysOf(a as CelMap, budget), keysOf(b as CelMap, budget)];
      const members = (map: Value): Value[] => keys.map((key) => (map as CelMap)[key] as Value);
      return sameItems(keys, otherKeys, budget, mixed) && sameItems(members(a), members(b), budget, mixed);
    }
    default:
      return order(a, b, budget) === 0;
  }
}

function sameItems(a: ArrayLike<Value>, b: ArrayLike<Value>, budget: Budget, mixed: boolean): Truth {
  if (a.length !== b.length) return false;
  for (let index = 0; index < a.length; index++) {
    const same = equals(a[index] as Value, b[index] as Value, budget, mixed);
    if (same !== true) return same;
  }
  return true;
}

/** `item in collection`: an item of a list, or a key of a map. */
export function isIn(item: Value, collection: Value, budget: Budget, mixed: boolean): Truth {
  if (isMap(collection)) {
    const key = keyOf(item, budget);
    return key === undefined ? FAILED : Object.hasOwn(collection, key);
  }
  if (!Array.isArray(collection)) return FAILED;
  let found: Truth = false;
  for (const other of collection) {
    const same = equals(item, other, budget, mixed);
    if (same === true) return true;
    if (same === FAILED) found = FAILED;
  }
  return found;
}

/** Keys are text, as in JSON, so `{1: "a"}` has the key "1". */
export function keyOf(value: Value, budget: Budget): string | undefined {
  budget.spend(weightOf(value));
  const kind = kindOf(value);
  return kind === "string" || kind === "number" || kind === "bool" ? String(value) : undefined;
}

/** -1, 0 or 1. Undefined for values that have no order, or are of different kinds. */
export function order(a: Value, b: Value, budget: Budget): number | undefined {
  const kind = kindOf(a);
  if (kind !== kindOf(b)) return undefined;
  switch (kind) {
    case "number":
      if (typeof a === "object" || typeof b === "object") budget.spend(stepsFor(a as Exact, b as Exact));
      return compareExact(a as Exact, b as Exact);
    case "string":
    case "bool":
      budget.spend(Math.min(weightOf(a), weightOf(b)) - 1);
      return sign(a as string, b as string);
    case "timestamp":
    case "duration":
      return sign((a as Instant).nanos, (b as Instant).nanos);
    default:
      return undefined;
  }
}

const sign = <Ordered extends string | bigint>(a: Ordered, b: Ordered): number => (a === b ? 0 : a < b ? -1 : 1);
