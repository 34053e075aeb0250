import type { Expression, Facts } from "./expression.js";
import { constantsAt, type Fact, type Value } from "./syntax.js";

const MAX_COMPLETIONS = 256;

/**
 * Fills in unknown signals in every way that the conditions can tell apart. Gives nothing when that cannot be listed:
 * when a signal takes part in more than comparisons with constants, or the combinations are too many.
 */
export function completionsOf(facts: Facts, unknown: Fact[], conditions: Expression[]): Facts[] | undefined {
  let completions = [facts];
  for (const signal of unknown) {
    const values = standIns(signal, conditions);
    if (!values || completions.length * values.length > MAX_COMPLETIONS) return undefined;
    completions = completions.flatMap((known) => values.map((value) => new Map(known).set(signal, value)));
  }
  return completions;
}

function standIns(signal: Fact, conditions: Expression[]): Value[] | undefined {
  const uses = conditions.flatMap(({ nodes }) => nodes.filter(({ fact }) => fact === signal));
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
