import { SECOND } from "../crypto/time.js";
import { MAX_RECORDED_LENGTH, type Provenance, type SignalValue } from "./input.js";

/** Highest first: a running system, something that a build made, something that a person wrote. */
export const RANKS = ["system", "artefact", "document"] as const;
export type Rank = (typeof RANKS)[number];

export const DEFAULT_TIMEOUT = 3 * SECOND;

/** `asOf` is when the value was true, in milliseconds. An authority that only passes it on says so in `provenance`. */
export type Answer = { value: SignalValue; asOf: number; provenance?: Provenance | undefined } | { failure: string };

/** Whatever owns a value: a service, a database, a file. */
export interface Authority<Subject = void> {
  ask(name: string, subject: Subject): Answer | Promise<Answer>;
  /** Default: `system`. */
  rank?: Rank;
  /** Milliseconds. Default: 3000. */
  timeout?: number;
  /** Questions with one key share a cached answer. Default: the name and the whole subject. */
  cacheKey?(name: string, subject: Subject): string;
}

/** Held in place of a value: whom to ask and how old an answer may be, or how to work it out from others. */
export type Reference =
  | { authorities: readonly string[]; maxAge: number }
  | { from: readonly string[]; derive(values: ReadonlyMap<string, SignalValue>): SignalValue };

export type References = ReadonlyMap<string, Reference>;

export function sourcesOf(reference: Reference | undefined): readonly string[] {
  return reference && "from" in reference ? reference.from : [];
}

/** True of a value that a record can hold unchanged, so that what is recorded is what was used. */
export function isSignalValue(value: unknown): value is SignalValue {
  if (typeof value === "string") return value.length <= MAX_RECORDED_LENGTH && value.isWellFormed();
  return typeof value === "boolean" || Number.isFinite(value);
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
