import { type HttpAuthoritiesOptions, httpAuthorities, type Subject } from "./http-authority.js";
import { bounded, type InputRecord, type SignalValue } from "./input.js";
import type { References } from "./reference.js";
import { beliefsAt, type Resolution } from "./resolution.js";
import { createResolver } from "./resolver.js";
import { isSignalValue } from "./values.js";

export type { SignalValue, Subject };

export interface Signals {
  /**
   * Checks the answers' freshness at the moment of decision. `values` holds only those that are established and fresh.
   * `satisfies` says whether an established signal let the action pass; by default each did.
   */
  at(
    now: number,
    satisfies?: (name: string) => boolean,
  ): { values: ReadonlyMap<string, SignalValue>; inputs: InputRecord[] };
}

export interface SignalResolver {
  /** Never rejects: whatever goes wrong is recorded against the signal concerned. */
  resolve(
    definitions: References,
    names: readonly string[],
    subject: Subject,
    use: { reversible: boolean },
  ): Promise<Signals>;
}

/** Resolves a policy's signals against the authorities in gate.yaml. */
export function createSignalResolver(options: HttpAuthoritiesOptions): SignalResolver {
  const resolver = createResolver(httpAuthorities(options), options.clock, isSignalValue);
  return {
    resolve: async (definitions, names, subject, use) =>
      signalsOf(await resolver.resolve(definitions, names, subject, use)),
  };
}

function signalsOf(resolution: Resolution): Signals {
  return {
    at(now, satisfies = () => true) {
      const values = new Map<string, SignalValue>();
      const inputs = [...beliefsAt(resolution, now)].map(([name, belief]): InputRecord => {
        const input = { ...belief, name: bounded(`signal:${name}`) };
        if (belief.value === undefined) return input;
        values.set(name, belief.value);
        return satisfies(name) ? input : { ...input, state: "established-negative" };
      });
      return { values, inputs };
    },
  };
}
