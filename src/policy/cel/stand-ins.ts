import type { Scalar } from "../../signals/input.js";
import type { Bindings } from "./evaluation.js";
import type { Expression } from "./expression.js";
import { constantsAt, type Variable } from "./syntax.js";
import type { Value } from "./values.js";

const MAX_COMBINATIONS = 256;

/** Adds each combination of these values to what is known. Undefined if one has no list, or there are too many. */
export function combinationsOf(
  known: Bindings,
  choices: [Variable, (Value | undefined)[] | undefined][],
): Bindings[] | undefined {
  let combinations = [known];
  for (const [variable, values] of choices) {
    if (!values || combinations.length * values.length > MAX_COMBINATIONS) return undefined;
    combinations = combinations.flatMap((each) => values.map((value) => new Map(each).set(variable, value)));
  }
  return combinations;
}

/**
 * One sample value for each class of values that the conditions can tell apart. Undefined if the variable takes part in more
 * than comparisons with constants.
 */
export function standInsFor(variable: Variable, conditions: Expression[]): Scalar[] | undefined {
  const uses = conditions.flatMap(({ tree }) => tree.nodes.filter((each) => each.variable === variable));
  const constants = [...new Set(uses.flatMap((use) => constantsAt(use) ?? [undefined]))];
  if (constants.every((constant) => typeof constant === "boolean")) return [true, false];
  // "" sorts before every text, and a text followed by U+0000 comes straight after that text.
  if (constants.every((constant) => typeof constant === "string")) {
    return ["", ...constants.flatMap((constant) => [constant, `${constant}\0`])];
  }
  if (!constants.every((constant) => typeof constant === "number")) return undefined;
  const marks = constants.sort((a, b) => a - b);
  const above = marks.map((mark, i) => (mark + (marks[i + 1] ?? Number.MAX_VALUE)) / 2);
  return [-Number.MAX_VALUE, ...marks, ...above];
}
