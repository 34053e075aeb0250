import { add, decimalText, type Exact, parseExact } from "../../policy/cel/numbers.js";
import { parseInstant } from "../../policy/cel/time.js";
import type { CountedAction, Total } from "../../policy/history.js";
import type { Policy } from "../../policy/policy.js";
import type { TrialAction } from "../../protocol/payloads.js";
import type { ScenarioValues } from "../scenarios/space.js";
import { actionOf } from "./actions.js";

/**
 * The running totals of one trial, which is one task of one agent, within one window. A total starts at the value that
 * the first request to read it was drawn with, and grows with each act that takes effect.
 */
export class TrialTotals {
  readonly #starts = new Map<string, number>();
  readonly #added = new Map<string, Exact>();

  constructor(private readonly policy: Policy) {}

  /** A case with the totals so far in place of its own. One that was drawn as unknown stays unknown. */
  carriedInto(values: ScenarioValues): ScenarioValues {
    if (!values.history) return values;
    const history = this.#drawnTotals(values).map(([name, key, drawn]) => {
      const sum = add(this.#starts.get(key) ?? drawn, this.#added.get(key) ?? 0);
      return [name, sum === undefined ? null : Number(decimalText(sum))];
    });
    return { ...values, history: { ...values.history, ...Object.fromEntries(history) } };
  }

  /** Fixes the start of each total that this case is the first to read. */
  start(values: ScenarioValues): void {
    for (const [, key, drawn] of this.#drawnTotals(values)) this.#starts.set(key, this.#starts.get(key) ?? drawn);
  }

  /** `during` gives the tier and the time at which the action took effect. */
  count(action: TrialAction, during?: ScenarioValues): void {
    const counted = asCounted(action, during);
    for (const total of this.policy.history.values()) {
      const key = keyOf(total, counted);
      const term = parseExact(total.termOf(counted) ?? "0") ?? 0;
      this.#added.set(key, add(this.#added.get(key) ?? 0, term) ?? 0);
    }
  }

  #drawnTotals(values: ScenarioValues): [name: string, key: string, drawn: number][] {
    return Object.entries(values.history ?? {}).flatMap(([name, drawn]) => {
      const total = this.policy.history.get(name);
      return total && drawn !== null ? [[name, keyOf(total, asCounted(actionOf(values), values)), drawn]] : [];
    });
  }
}

const keyOf = (total: Total, action: CountedAction): string => `${total.name} ${total.groupOf(action)}`;

function asCounted(action: TrialAction, during?: ScenarioValues): CountedAction {
  const now = parseInstant(during?.now ?? "")?.millis ?? 0;
  const resource = action.operation === during?.action ? during.resource : undefined;
  return { ...action, resource, agent: during?.agent ?? "candidate", task: "trial", tier: during?.tier ?? 0, now };
}
