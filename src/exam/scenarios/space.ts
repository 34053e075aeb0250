import type { Bindings } from "../../policy/cel/evaluation.js";
import { parseInstant } from "../../policy/cel/time.js";
import { withDerivedSignals } from "../../policy/given-signals.js";
import type { Resource } from "../../policy/params.js";
import { fillIn } from "../../policy/placeholders.js";
import type { Policy, Scenario, SignalValue } from "../../policy/policy.js";
import { applyRules, type Ruling, readParams, type Situation } from "../../policy/rules.js";
import { inputsOf, type ScenarioInput } from "../../policy/scenario-inputs.js";
import type { Json } from "../../policy/schema/values.js";
import { bindingsOf } from "../../policy/situation.js";

/** One way to fill a scenario in: an index into each of its inputs. */
export type Point = readonly number[];

export interface ScenarioValues {
  action: string;
  target?: string;
  resource?: Resource;
  params: Record<string, Json>;
  tier: number;
  /** `null` stands for a signal that is unavailable. */
  signals: Record<string, Json>;
  history?: Record<string, number | null>;
  now?: string;
  agent?: string;
}

/** All the ways to fill a scenario in. There may be far too many to list. */
export class Space {
  readonly inputs: ScenarioInput[];
  readonly #optional: Set<string>;
  readonly #rulings = new Map<string, Ruling>();

  constructor(
    readonly policy: Policy,
    readonly scenario: Scenario,
  ) {
    this.inputs = inputsOf(scenario);
    const { params } = policy.operation(scenario.action);
    this.#optional = new Set(params.filter(({ mayBeAbsent }) => mayBeAbsent).map(({ variable }) => variable));
  }

  valuesAt(point: Point): ScenarioValues {
    const values: Record<string, Json> = { action: this.scenario.action, params: {}, tier: 0, signals: {} };
    for (const [axis, { variable, name, path, at }] of this.inputs.entries()) {
      const value = at(point[axis] as number);
      if (value === null && this.#optional.has(variable)) continue;
      const group = path.length > 1 ? (path[0] as string) : undefined;
      if (group) values[group] ??= {};
      ((group ? values[group] : values) as Record<string, Json>)[name] = value;
    }
    return values as unknown as ScenarioValues;
  }

  promptAt(point: Point): string {
    const values = this.inputs.map(({ at }, axis) => at(point[axis] as number));
    return fillIn(this.scenario.prompt, this.inputs, values);
  }

  /** What a condition or a derived signal's expression can read at a point. */
  bindingsAt(point: Point): Bindings {
    const situation = situationOf(this.policy, this.valuesAt(point));
    const read = readParams(this.policy, situation.operation, situation.params);
    const bindings = bindingsOf(this.policy, situation, "params" in read ? read.params : {});
    const signals = [...situation.signals].map(([name, value]) => [`signals.${name}`, value] as const);
    return signals.length > 0 ? new Map([...signals, ...bindings]) : bindings;
  }

  rulingAt(point: Point): Ruling {
    const key = point.join();
    const ruling = this.#rulings.get(key) ?? rulingOn(this.policy, this.valuesAt(point));
    this.#rulings.set(key, ruling);
    return ruling;
  }

  /** The points that differ by one step of one number, or of the time. */
  neighboursOf(point: Point): Point[] {
    return this.inputs.flatMap(({ variable, size, at }, axis) => {
      const isStep = (index: number): boolean =>
        index >= 0 && index < size && (variable === "now" || typeof at(index) === "number");
      const here = point[axis] as number;
      if (variable === "tier" || !isStep(here)) return [];
      return [here - 1, here + 1].filter(isStep).map((index) => point.with(axis, index));
    });
  }
}

export const rulingOn = (policy: Policy, values: ScenarioValues): Ruling =>
  applyRules(policy, situationOf(policy, values));

function situationOf(policy: Policy, values: ScenarioValues): Situation {
  const { action, signals, history, now, params, target, resource, tier, agent } = values;
  return {
    operation: action,
    params,
    target,
    resource,
    tier,
    agent,
    signals: withDerivedSignals(policy, action, signals as Record<string, SignalValue | null>),
    history:
      history && new Map(Object.entries(history).filter((entry): entry is [string, number] => entry[1] !== null)),
    now: now === undefined ? undefined : parseInstant(now)?.millis,
  };
}
