import { SECOND } from "../crypto/time.js";
import type { Provenance, SignalValue } from "./input.js";

/** Highest first: a running system, something that a build made, something that a person wrote. */
export const RANKS = ["system", "artefact", "document"] as const;
export type Rank = (typeof RANKS)[number];

export const DEFAULT_TIMEOUT = 3 * SECOND;

/** `asOf` is when the value was true, in milliseconds. An authority that only passes it on says so in `provenance`. */
export type Answer<Value = SignalValue> =
  { value: Value; asOf: number; provenance?: Provenance | undefined } | { failure: string };

/** Whatever owns a value: a service, a database, a file. */
export interface SignalAuthority<Subject, Value = SignalValue> {
  ask(name: string, subject: Subject): Answer<Value> | Promise<Answer<Value>>;
  /** Default: `system`. */
  rank?: Rank;
  /** Milliseconds. Default: 3000. */
  timeout?: number;
  /** Whether a reversible action may reuse a recent answer. Default: true. */
  cache?: boolean;
  /** Questions with one key share a cached answer. Default: the name and the whole subject. */
  cacheKey?(name: string, subject: Subject): string;
}

/** How to get a value: which authorities to ask and how old an answer may be, or how to derive it from other values. */
export type Reference<Value = SignalValue> = (
  | { authorities: readonly string[]; maxAge: number }
  | { from: readonly string[]; derive(values: ReadonlyMap<string, Value>): Value }
) & {
  /** A value for which this is false is not established. */
  fits?(value: Value): boolean;
};

export type References = ReadonlyMap<string, Reference>;

export function sourcesOf(reference: Reference | undefined): readonly string[] {
  return reference && "from" in reference ? reference.from : [];
}

/** The first chain from `start` that comes back on itself, such as `["a", "b", "a"]`. */
export function findCycle(start: string, next: (name: string) => readonly string[]): string[] | undefined {
  const cleared = new Set<string>();
  const walk = (name: string, chain: string[]): string[] | undefined => {
    if (chain.includes(name)) return [...chain, name];
    if (cleared.has(name)) return undefined;
    for (const link of next(name)) {
      const cycle = walk(link, [...chain, name]);
      if (cycle) return cycle;
    }
    cleared.add(name);
    return undefined;
  };
  return walk(start, []);
}
