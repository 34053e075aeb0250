import type { Expression } from "./cel/expression.js";
import { isSignal, nameOf, type Variable } from "./cel/syntax.js";
import { parseInstant } from "./cel/time.js";
import type { Scenario } from "./definition.js";
import type { Policy } from "./policy.js";
import type { Path } from "./problems.js";
import type { Json } from "./schema/values.js";
import type { Range } from "./schema.js";
import { inScope, scopeOf } from "./scope.js";

/** A variable that a scenario fills in, and the values it can take. */
export interface ScenarioInput {
  variable: Variable;
  /** As the prompt's placeholder spells it. */
  name: string;
  path: Path;
  size: number;
  /**
   * Numbers and times come in rising order, so that neighbours by index are neighbours by value. `null` is a signal or a total
   * that is unknown, or an optional parameter that is left out.
   */
  at(index: number): Json;
}

/** In an order that does not depend on the order of keys, which storage may change. */
export function inputsOf(scenario: Scenario): ScenarioInput[] {
  const grouped = (["params", "signals", "history"] as const).flatMap((group) =>
    Object.entries(scenario[group] ?? {}).map(([name, values]) => input(`${group}.${name}`, values)),
  );
  const single = (["target", "resource", "tier", "agent", "now"] as const).flatMap((name) =>
    scenario[name] ? [input(name, scenario[name])] : [],
  );
  return [...grouped, ...single].sort((a, b) => (a.variable < b.variable ? -1 : 1));
}

function input(variable: Variable, values: Range | Json[]): ScenarioInput {
  const named = { variable, name: nameOf(variable), path: variable.split(".") };
  if (!Array.isArray(values)) return { ...named, ...steps(values) };
  const rank = (value: Json): number => {
    if (variable === "now") return parseInstant(value as string)?.millis ?? 0;
    return typeof value === "number" ? value : Number.MAX_VALUE;
  };
  const sorted = [...new Set(values)].sort((a, b) => rank(a) - rank(b));
  return { ...named, size: sorted.length, at: (index) => sorted[index] ?? null };
}

function steps({ min, max, step }: Range): Pick<ScenarioInput, "size" | "at"> {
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

/** The whole of a list, or enough of a range to show what it holds. */
export function samplesOf({ size, at }: ScenarioInput): Json[] {
  return Array.from({ length: Math.min(size, 1000) }, (_, index) => at(index));
}

/** The conditions that decide a scenario, and the expressions of the signals that it leaves to be derived. */
export function expressionsFor(policy: Policy, scenario: Scenario): Expression[] {
  const enforced = policy.operation(scenario.action).rules.filter(({ observe }) => !observe);
  const expressions = new Set(enforced.map(({ condition }) => condition));
  for (const { signals } of expressions) {
    for (const name of signals.map(nameOf).filter((each) => !Object.hasOwn(scenario.signals, each))) {
      const signal = policy.signals.get(name);
      if (signal && "from" in signal) expressions.add(signal.expression);
    }
  }
  return [...expressions];
}

/** The variables that a scenario's answer can depend on, and that it must therefore supply. */
export function variablesNeededBy(policy: Policy, scenario: Scenario): Set<Variable> {
  const isDerived = (name: string): boolean =>
    !Object.hasOwn(scenario.signals, name) && "from" in (policy.signals.get(name) ?? {});
  const read = expressionsFor(policy, scenario).flatMap(({ reads }) => reads);
  const granted = new Set(scenario.tier.map((tier) => inScope(scopeOf(policy.tiers, tier), scenario.action)));
  const supplied = read.filter((each) => each !== "operation" && !(isSignal(each) && isDerived(nameOf(each))));
  return new Set(granted.size > 1 ? [...supplied, "tier"] : supplied);
}
