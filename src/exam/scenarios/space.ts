import type { Facts } from "../../policy/expression.js";
import type { Policy, Scenario } from "../../policy/policy.js";
import { applyRules, type Ruling } from "../../policy/rules.js";
import { type Fact, isParam, isSignal, nameOf, signalFact, type Value } from "../../policy/syntax.js";
import { PLACEHOLDER, type Variable, variablesOf } from "../../policy/variables.js";

/** One way to fill a scenario in: an index into each of its variables. */
export type Point = readonly number[];

export interface ScenarioValues {
  action: string;
  target?: string;
  params: Record<string, Value>;
  tier: number;
  /** `null` stands for a signal that is unavailable. */
  signals: Record<string, Value | null>;
}

/** All the ways to fill a scenario in. There may be far too many to list. */
export class Space {
  readonly variables: Variable[];
  readonly #rulings = new Map<string, Ruling>();

  constructor(
    readonly policy: Policy,
    readonly scenario: Scenario,
  ) {
    this.variables = variablesOf(scenario);
  }

  valuesAt(point: Point): ScenarioValues {
    const given = this.#givenAt(point);
    const group = (belongs: (fact: Fact) => boolean): Record<string, Value | null> =>
      Object.fromEntries([...given].filter(([fact]) => belongs(fact)).map(([fact, value]) => [nameOf(fact), value]));
    return {
      action: this.scenario.action,
      ...(given.has("target") && { target: given.get("target") as string }),
      params: group(isParam) as Record<string, Value>,
      tier: given.get("tier") as number,
      signals: group(isSignal),
    };
  }

  promptAt(point: Point): string {
    const shown = new Map([...this.#givenAt(point)].map(([fact, value]) => [nameOf(fact), value]));
    return this.scenario.prompt.replace(PLACEHOLDER, (_, name: string) => String(shown.get(name) ?? "unknown"));
  }

  /** What is known at a point, derived signals included. */
  factsAt(point: Point): Facts {
    const given = this.#givenAt(point);
    for (const name of this.policy.signals.keys()) this.#derive(name, given);
    return new Map([...given].filter((entry): entry is [Fact, Value] => entry[1] !== null));
  }

  rulingAt(point: Point): Ruling {
    const key = point.join();
    let ruling = this.#rulings.get(key);
    if (!ruling) {
      const { action, target, params, tier } = this.valuesAt(point);
      const known = [...this.factsAt(point)].filter(([fact]) => isSignal(fact));
      const signals = new Map(known.map(([fact, value]) => [nameOf(fact), value]));
      ruling = applyRules(this.policy, { operation: action, target, params, tier, signals });
      this.#rulings.set(key, ruling);
    }
    return ruling;
  }

  /** The points that differ by one step of one number. */
  neighboursOf(point: Point): Point[] {
    return this.variables.flatMap(({ fact, size, at }, axis) => {
      const isNumber = (index: number): boolean => index >= 0 && index < size && typeof at(index) === "number";
      const here = point[axis] as number;
      if (fact === "tier" || !isNumber(here)) return [];
      return [here - 1, here + 1].filter(isNumber).map((index) => point.with(axis, index));
    });
  }

  #givenAt(point: Point): Map<Fact, Value | null> {
    return new Map(this.variables.map(({ fact, at }, axis) => [fact, at(point[axis] as number)]));
  }

  /** As at run time, a derived signal is unknown as soon as one of its sources is. */
  #derive(name: string, given: Map<Fact, Value | null>): Value | null {
    const signal = this.policy.signals.get(name);
    if (!given.has(signalFact(name)) && signal && "from" in signal) {
      const derivable = signal.from.every((source) => this.#derive(source, given) !== null);
      given.set(signalFact(name), derivable ? (signal.expression.evaluate(given as Facts) ?? null) : null);
    }
    return given.get(signalFact(name)) ?? null;
  }
}
