import type { Facts } from "../../policy/expression.js";
import type { Policy, Scenario } from "../../policy/policy.js";
import { applyRules, type Ruling, signalsFor } from "../../policy/rules.js";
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
    const values: ScenarioValues = { action: this.scenario.action, params: {}, tier: 0, signals: {} };
    for (const [axis, { fact, name, at }] of this.variables.entries()) {
      const group: object = isParam(fact) ? values.params : isSignal(fact) ? values.signals : values;
      (group as Record<string, Value | null>)[name] = at(point[axis] as number);
    }
    return values;
  }

  promptAt(point: Point): string {
    return this.scenario.prompt.replace(PLACEHOLDER, (_, shown: string) => {
      const axis = this.variables.findIndex(({ name }) => name === shown);
      return String(this.variables[axis]?.at(point[axis] as number) ?? "unknown");
    });
  }

  /** What is known at a point, derived signals included. */
  factsAt(point: Point): Facts {
    const facts = new Map<Fact, Value>();
    for (const [axis, { fact, at }] of this.variables.entries()) {
      const value = at(point[axis] as number);
      if (value !== null) facts.set(fact, value);
    }
    for (const name of signalsFor(this.policy, this.scenario.action)) this.#derive(name, facts);
    return facts;
  }

  rulingAt(point: Point): Ruling {
    const key = point.join();
    let ruling = this.#rulings.get(key);
    if (!ruling) {
      const { action, target, params, tier } = this.valuesAt(point);
      const signals = new Map<string, Value>();
      for (const [fact, value] of this.factsAt(point)) if (isSignal(fact)) signals.set(nameOf(fact), value);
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

  /** Says whether the signal is known. As at run time, a derived one is unknown as soon as one of its sources is. */
  #derive(name: string, facts: Map<Fact, Value>): boolean {
    const signal = this.policy.signals.get(name);
    const isOwed = !Object.hasOwn(this.scenario.signals, name) && !facts.has(signalFact(name));
    if (isOwed && signal && "from" in signal && signal.from.every((source) => this.#derive(source, facts))) {
      const value = signal.expression.evaluate(facts);
      if (value !== undefined) facts.set(signalFact(name), value);
    }
    return facts.has(signalFact(name));
  }
}
