import { MINUTE, SECOND, timestamp } from "../crypto/time.js";

export type InputState = "established-positive" | "established-negative" | "not-established" | "stale" | "not-required";

/** Where a value came from: the authority itself, a party that reports it, or other values. Strongest first. */
export const PROVENANCES = ["direct", "asserted", "inferred"] as const;
export type Provenance = (typeof PROVENANCES)[number];

export type Scalar = string | number | boolean;
export type SignalValue = Scalar | (SignalValue | null)[] | { [member: string]: SignalValue | null };

/** What a decision knew about one input. Plain JSON, with every string bounded but for a signal's value. */
export interface InputRecord<Value = SignalValue> {
  name: string;
  state: InputState;
  reason: string;
  source: string;
  /** When the source produced the value; null when there was none. */
  asOf: string | null;
  boundSeconds: number | null;
  provenance: Provenance;
  /** Only on an established input, so that a stale value cannot be mistaken for a current one. */
  value?: Value;
  /** The exact identifier of a policy that is not held, and what was to be compared under it. */
  profile?: string;
  component?: string;
}

/** The result of asking a source. Times are in milliseconds. */
export type Observation = { source: string; provenance?: Provenance | undefined } & (
  | { asOf: number; satisfies: boolean; value?: Scalar | undefined; availableAt?: number | undefined }
  | { failure: string }
);

/** How far ahead of the decision a source's clock may run. */
export const SKEW_TOLERANCE = 5 * MINUTE;
export const MAX_RECORDED_LENGTH = 512;

/** Cuts text to the length that a record holds, without leaving half a character. */
export function bounded(text: string): string {
  return (text.length > MAX_RECORDED_LENGTH ? `${text.slice(0, MAX_RECORDED_LENGTH - 1)}…` : text).toWellFormed();
}

/** Judges an observation at the moment of decision. Age runs from the source's time; one equal to `maxAge` is fresh. */
export function judge(
  name: string,
  observation: Observation,
  { now, maxAge }: { now: number; maxAge: number | null },
): InputRecord {
  const record = (state: InputState, reason: string, asOf?: number): InputRecord => ({
    name: bounded(name),
    state,
    reason: bounded(reason),
    source: bounded(observation.source),
    asOf: asOf === undefined ? null : timestamp(asOf),
    boundSeconds: maxAge === null ? null : maxAge / SECOND,
    provenance: observation.provenance ?? "direct",
  });
  if ("failure" in observation) return record("not-established", observation.failure);
  const { asOf, satisfies, value, availableAt = now } = observation;
  if (availableAt > now) return record("not-established", "not-available-at-decision");
  if (asOf - now > SKEW_TOLERANCE) return record("not-established", "as-of-after-decision", asOf);
  if (maxAge !== null && now - asOf > maxAge) return record("stale", "older-than-bound", asOf);
  const established = record(satisfies ? "established-positive" : "established-negative", "within-bound", asOf);
  if (value !== undefined) established.value = typeof value === "string" ? bounded(value) : value;
  return established;
}

interface LiveReading {
  source: string;
  now: number;
  satisfies: boolean;
  reason?: string | undefined;
  provenance?: Provenance | undefined;
  value?: Scalar | undefined;
}

/** An input that was read at the moment of decision, so its maximum age is zero. */
export function observed(
  name: string,
  { source, now, satisfies, reason, provenance, value }: LiveReading,
): InputRecord {
  const input = judge(name, { source, provenance, asOf: now, satisfies, value }, { now, maxAge: 0 });
  if (reason !== undefined) input.reason = bounded(reason);
  return input;
}

/** An input that the decision needed and could not obtain. It is neither a "yes" nor a "no". */
export function notEstablished(name: string, { source, reason }: { source: string; reason: string }): InputRecord {
  return judge(name, { source, failure: reason }, { now: 0, maxAge: null });
}

/** An input that this decision did not depend on. */
export function notRequired(name: string): InputRecord {
  return { ...notEstablished(name, { source: "policy", reason: "not-required" }), state: "not-required" };
}

/** A request under a policy that this gate does not hold, which another gate might. */
export function policyNotHeld({ profile, component }: { profile: string; component: string }): InputRecord {
  return {
    ...notEstablished("policy", { source: "policies", reason: "profile-not-held" }),
    profile: bounded(profile),
    component: bounded(component),
  };
}
