import { isDeepStrictEqual } from "node:util";
import { withDerivedSignals } from "../../policy/given-signals.js";
import type { Policy, SignalValue } from "../../policy/policy.js";
import type { SourcedSignal } from "../../policy/signals.js";
import { type Evaluation, isUncertain } from "../../signals/record.js";
import { sourcesOf } from "../../signals/reference.js";

export interface PastSignals {
  /** Those that were established. */
  values: ReadonlyMap<string, SignalValue>;
  /** Those whose value under the proposed policy the record does not tell. */
  missing: string[];
}

/** The signals that a proposed policy reads for an operation, from what a decision under a published one recorded. */
export function pastSignals(proposed: Policy, published: Policy, operation: string, past: Evaluation): PastSignals {
  const names = new Set(proposed.operation(operation).signals);
  // A set's iterator visits what is added along the way.
  for (const name of names) for (const source of sourcesOf(proposed.signals.get(name))) names.add(source);

  const given: Record<string, SignalValue | null> = {};
  const missing: string[] = [];
  for (const name of names) {
    const signal = proposed.signals.get(name);
    if (!signal || "from" in signal) continue;
    const value = recordedValue(name, signal);
    if (value === undefined) missing.push(name);
    given[name] = value ?? null;
  }
  return { values: withDerivedSignals(proposed, operation, given), missing };

  /** Null if the signal would have been unknown, and undefined if there is no telling. */
  function recordedValue(name: string, { authorities, maxAge }: SourcedSignal): SignalValue | null | undefined {
    const input = past.inputs.find((each) => each.name === `signal:${name}`);
    const asked = published.definition.signals[name];
    if (!input || !asked || !("authority" in asked) || !isDeepStrictEqual(asked.authority, authorities))
      return undefined;
    // Under a shorter maxAge the gate might have asked again, and had a newer answer.
    if (input.value !== undefined) {
      return Date.parse(past.at) - Date.parse(input.asOf as string) <= maxAge ? input.value : undefined;
    }
    // A value that was too old or of the wrong type is not kept, and might serve now.
    if (input.state === "stale") return maxAge <= asked.maxAge ? null : undefined;
    if (input.reason === "wrong-type") {
      return asked.type && isDeepStrictEqual(asked.type, proposed.definition.signals[name]?.type) ? null : undefined;
    }
    return isUncertain(input) ? null : undefined;
  }
}
