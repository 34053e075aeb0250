import type { Scenario } from "./definition.js";
import type { Expression } from "./expression.js";
import type { Policy } from "./policy.js";
import type { Path } from "./problems.js";
import type { Range } from "./schema.js";
import { inScope, scopeOf } from "./scope.js";
import { type Fact, isSignal, nameOf, paramFact, signalFact, type Value } from "./syntax.js";

/** Something that a scenario fills in, and the values it can take. `null` is a signal that is unavailable. */
export interface Variable {
  fact: Fact;
  /** As the prompt's placeholder spells it. */
  name: string;
  path: Path;
  size: number;
  /** Numbers come in rising order, so that neighbours by index are neighbours by value. */
  at(index: number): Value | null;
}

export const PLACEHOLDER = /\{\s*([\w.-]+)\s*\}/g;

export function placeholdersOf({ prompt }: Scenario): string[] {
  return [...prompt.matchAll(PLACEHOLDER)].map(([, name]) => name as string);
}

/** In an order that does not depend on the order of keys, which storage may change. */
export function variablesOf({ params, signals, target, tier }: Scenario): Variable[] {
  return [
    ...Object.entries(params).map(([name, values]) => variable(paramFact(name), values)),
    ...Object.entries(signals).map(([name, values]) => variable(signalFact(name), values)),
    ...(target ? [variable("target", target)] : []),
    variable("tier", tier),
  ].sort((a, b) => (a.fact < b.fact ? -1 : 1));
}

function variable(fact: Fact, values: Range | (Value | null)[]): Variable {
  const named = { fact, name: nameOf(fact), path: fact.split(".") };
  if (!Array.isArray(values)) return { ...named, ...steps(values) };
  const rank = (value: Value | null): number => (typeof value === "number" ? value : Number.MAX_VALUE);
  const sorted = [...new Set(values)].sort((a, b) => rank(a) - rank(b));
  return { ...named, size: sorted.length, at: (index) => sorted[index] ?? null };
}

function steps({ min, max, step }: Range): Pick<Variable, "size" | "at"> {
  // Rounded to the author's own decimals, 0.1 + 2 * 0.1 is 0.3.
  const scale = 10 ** Math.max(decimalsOf(min), decimalsOf(step));
  const at = (index: number): number => Math.round((min + index * step) * scale) / scale + 0;
  const last = Math.round((max - min) / step);
  return { size: at(last) > max ? last : last + 1, at };
}

function decimalsOf(number: number): number {
  const [digits = "", exponent] = number.toExponential().split("e");
  return Math.min(15, Math.max(0, (digits.split(".")[1]?.length ?? 0) - Number(exponent)));
}

/** The conditions that decide a scenario, and the expressions of the signals that it leaves to be derived. */
export function expressionsFor(policy: Policy, scenario: Scenario): Expression[] {
  const expressions = new Set(policy.operation(scenario.action).rules.map(({ condition }) => condition));
  for (const { signals } of expressions) {
    for (const name of signals.map(nameOf).filter((each) => !Object.hasOwn(scenario.signals, each))) {
      const signal = policy.signals.get(name);
      if (signal && "from" in signal) expressions.add(signal.expression);
    }
  }
  return [...expressions];
}

/** The facts that a scenario's answer can depend on, and that it must therefore supply. */
export function factsNeededBy(policy: Policy, scenario: Scenario): Set<Fact> {
  const isDerived = (name: string): boolean =>
    !Object.hasOwn(scenario.signals, name) && "from" in (policy.signals.get(name) ?? {});
  const read = expressionsFor(policy, scenario).flatMap(({ reads }) => reads);
  const granted = new Set(scenario.tier.map((tier) => inScope(scopeOf(policy.tiers, tier), scenario.action)));
  const supplied = read.filter((fact) => !(isSignal(fact) && isDerived(nameOf(fact))));
  return new Set(granted.size > 1 ? [...supplied, "tier"] : supplied);
}
