import { Expression } from "../cel/expression.js";
import { isSignal, nameOf } from "../cel/syntax.js";
import type { PolicyDefinition } from "../definition.js";
import type { Fault } from "../problems.js";
import { commonTypesOf } from "../variable-types.js";
import { expressionMistakes, type Mistake, parse } from "./expressions.js";

export function* signalFaults(definition: PolicyDefinition): Generator<Fault> {
  const types = commonTypesOf(definition);
  const sources = new Map<string, string[]>();
  for (const [name, signal] of Object.entries(definition.signals)) {
    if (!("expression" in signal)) continue;
    const expression = parse(signal.expression, types, "json");
    const [mistake] = expression instanceof Expression ? derivationMistakes(definition, expression) : [expression];
    if (mistake) yield { ...mistake, path: ["signals", name], message: `signal "${name}" ${mistake.message}` };
    else sources.set(name, (expression as Expression).signals.map(nameOf));
  }
  const cycle = findCycle(sources);
  if (cycle) {
    const message = `signals are derived from each other: ${cycle.join(" -> ")}`;
    yield { path: ["signals", cycle[0] as string], message, fix: "give one of them an authority" };
  }
}

function* derivationMistakes(definition: PolicyDefinition, expression: Expression): Generator<Mistake> {
  const other = expression.reads.find((variable) => !isSignal(variable));
  if (other) yield { message: `reads ${other}`, fix: "a derived signal may read only other signals" };
  yield* expressionMistakes(definition, expression);
  if (expression.signals.length === 0) yield { message: "reads no signal", fix: "put the constant in the rule" };
}

function findCycle(sources: ReadonlyMap<string, string[]>): string[] | undefined {
  const cleared = new Set<string>();
  function search(names: Iterable<string>, trail: string[]): string[] | undefined {
    for (const name of names) {
      if (trail.includes(name)) return [...trail.slice(trail.indexOf(name)), name];
      const cycle = cleared.has(name) ? undefined : search(sources.get(name) ?? [], [...trail, name]);
      if (cycle) return cycle;
      cleared.add(name);
    }
    return undefined;
  }
  return search(sources.keys(), []);
}
