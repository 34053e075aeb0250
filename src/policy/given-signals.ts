import type { Policy } from "./policy.js";
import { NotDerivable, type SignalValue } from "./signals.js";

/**
 * The signals that a scenario or a test case gives, where `null` is unknown, and those that the operation derives from
 * them. As at run time, a derived signal is unknown as soon as one of its sources is.
 */
export function withDerivedSignals(
  policy: Policy,
  operation: string,
  given: Readonly<Record<string, SignalValue | null>>,
): Map<string, SignalValue> {
  const known = new Map(Object.entries(given).filter((entry): entry is [string, SignalValue] => entry[1] !== null));
  function isKnown(name: string): boolean {
    const signal = policy.signals.get(name);
    if (known.has(name) || Object.hasOwn(given, name) || !signal || !("from" in signal)) return known.has(name);
    try {
      if (signal.from.every(isKnown)) known.set(name, signal.derive(known));
    } catch (error) {
      if (!(error instanceof NotDerivable)) throw error;
    }
    return known.has(name);
  }
  for (const name of policy.operation(operation).signals) isKnown(name);
  return known;
}
