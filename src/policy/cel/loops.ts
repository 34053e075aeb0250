import { FAILED, type Failure, isFailure, type Result, UNKNOWN, type Value } from "./values.js";

/** A loop's arguments after its variable, each as a function of the item. */
type Body = (item: Value) => Result;
export type Loop = (items: Value[], first: Body, second?: Body) => Result;

/** Where neither side of `&&` or `||` settles it, a signal that is unknown still might. */
export const unsettled = (a: Result, b: Result): Failure => (a === UNKNOWN || b === UNKNOWN ? UNKNOWN : FAILED);

/** `exists` and `all`. As with `||` and `&&`, one item can settle it even though another fails. */
function quantifier(settling: boolean): Loop {
  return (items, test) => {
    let result: Result = !settling;
    for (const item of items) {
      const holds = test(item);
      if (holds === settling) return settling;
      if (holds !== !settling) result = unsettled(result, holds);
    }
    return result;
  };
}

function collect(items: Value[], keep: Body, transform: Body): Value[] | Failure {
  const kept: Value[] = [];
  for (const item of items) {
    const keeps = keep(item);
    if (keeps === false) continue;
    const value = keeps === true ? transform(item) : unsettled(keeps, keeps);
    if (isFailure(value)) return value;
    kept.push(value);
  }
  return kept;
}

const itself: Body = (item) => item;

export const LOOPS = new Map<string, Loop>([
  ["exists", quantifier(true)],
  ["all", quantifier(false)],
  ["filter", (items, keep) => collect(items, keep, itself)],
  ["map", (items, first, second) => (second ? collect(items, first, second) : collect(items, () => true, first))],
  [
    "exists_one",
    (items, test) => {
      const kept = collect(items, test, itself);
      return isFailure(kept) ? kept : kept.length === 1;
    },
  ],
]);
