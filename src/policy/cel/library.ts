import { Environment, type ParseResult } from "@marcbachmann/cel-js";
import { type Budget, weightOf } from "./budget.js";
import { parseExact } from "./numbers.js";
import type { Value } from "./values.js";

const library = new Environment({ unlistedVariablesAreDyn: true });

const CALL_STEPS = 5;
/** The library fails by throwing, which is slow. */
const FAILURE_STEPS = 500;

/** One of cel-js's own functions on text and bytes. For a method, the receiver is the first argument. */
export function libraryFunction(
  name: string,
  arity: number,
  isMethod: boolean,
): (args: Value[], budget: Budget) => Value | undefined {
  const names = Array.from({ length: arity }, (_, index) => `x${index}`);
  let call: ParseResult | undefined;
  return (args, budget) => {
    // A search may compare each part of one text with each part of another, and `join` repeats its separator.
    budget.spend(CALL_STEPS + args.reduce<number>((product, arg) => product * flatWeightOf(arg), 1));
    let result: unknown;
    try {
      call ??= library.parse(isMethod ? `x0.${name}(${names.slice(1)})` : `${name}(${names})`);
      // Every number that these functions take is a position or a count.
      result = call(new Map(args.map((arg, index) => [names[index], typeof arg === "number" ? BigInt(arg) : arg])));
    } catch {
      budget.spend(FAILURE_STEPS);
      return undefined;
    }
    budget.spend(weightOf(result));
    if (typeof result !== "bigint") return result as Value;
    return Number.isSafeInteger(Number(result)) ? Number(result) : parseExact(String(result));
  };
}

function flatWeightOf(value: Value): number {
  return Array.isArray(value) ? value.reduce<number>((sum, item) => sum + weightOf(item), 1) : weightOf(value);
}
