import { canonicalJson } from "../crypto/json.js";
import { SECOND } from "../crypto/time.js";
import { bounded, type InputRecord, judge, notEstablished, PROVENANCES, type SignalValue } from "./input.js";
import { isUncertain } from "./record.js";
import type { Answer, Reference, References } from "./reference.js";

export type Reply = Answer & { source: string };

export type ValueCheck = (value: unknown) => value is SignalValue;

/** The authorities' replies. {@link beliefsAt} judges how fresh they are at the moment of decision. */
export interface Resolution {
  references: References;
  /** Which values may be held at all. */
  isValue: ValueCheck;
  replies: ReadonlyMap<string, Reply[]>;
}

type Derivation = Extract<Reference, { from: unknown }>;

/** One record for each reference that was resolved. A record has a `value` exactly when it is certain. */
export function beliefsAt({ references, replies, isValue }: Resolution, now: number): Map<string, InputRecord> {
  const beliefs = new Map<string, InputRecord>();
  const beliefIn = (name: string): InputRecord => {
    const known = beliefs.get(name);
    if (known) return known;
    // A placeholder while the sources are judged, so that a circular chain finds no value.
    beliefs.set(name, notEstablished(name, { source: "references", reason: "circular-reference" }));
    const reference = references.get(name);
    let belief: InputRecord;
    if (!reference) belief = notEstablished(name, { source: "references", reason: "not-defined" });
    else if ("from" in reference) belief = derived(name, reference, reference.from.map(beliefIn), now, isValue);
    else belief = agreed(name, replies.get(name) ?? [], now, reference.maxAge);
    if (belief.value !== undefined && reference?.fits?.(belief.value) === false) {
      belief = notEstablished(name, { source: belief.source, reason: "wrong-type" });
    }
    beliefs.set(name, belief);
    return belief;
  };
  for (const name of replies.keys()) beliefIn(name);
  return beliefs;
}

/** Authorities of equal rank must all answer, freshly and alike: a silent one might have disagreed. */
function agreed(name: string, replies: Reply[], now: number, maxAge: number): InputRecord {
  const records = replies.map((reply) => judge(name, { ...reply, value: undefined, satisfies: true }, { now, maxAge }));
  const uncertain = records.find(({ state }) => state === "not-established") ?? records.find(isUncertain);
  if (uncertain) return uncertain;
  const [oldest] = records.toSorted((a, b) => timeOf(a) - timeOf(b));
  if (!oldest) return notEstablished(name, { source: "references", reason: "no-authority" });
  const source = bounded(records.map(({ source }) => source).join(", "));
  const [value, ...others] = replies.flatMap((reply) => ("value" in reply ? [reply.value] : []));
  if (others.some((other) => canonicalJson(other) !== canonicalJson(value))) {
    return judge(name, { source, failure: "authorities-disagree" }, { now, maxAge });
  }
  const weakest = PROVENANCES.findLast((kind) => records.some(({ provenance }) => provenance === kind));
  return { ...oldest, source, provenance: weakest ?? oldest.provenance, value };
}

/** A derived value is as old as its oldest source, and goes stale with the first of them to do so. */
function derived(
  name: string,
  { from, derive }: Derivation,
  sources: InputRecord[],
  now: number,
  isValue: ValueCheck,
): InputRecord {
  const origin = { source: `derived from ${from.join(", ") || "nothing"}`, provenance: "inferred" } as const;
  const failed = (failure: string): InputRecord => judge(name, { ...origin, failure }, { now, maxAge: null });
  if (sources.some(({ state }) => state === "not-established")) return failed("source-not-established");

  const asOf = Math.min(now, ...sources.map(timeOf));
  const expiry = Math.min(...sources.map(expiryOf));
  const bound = { now, maxAge: expiry === Infinity ? null : expiry - asOf };
  const record = judge(name, { ...origin, asOf, satisfies: true }, bound);
  if (isUncertain(record)) return record;
  try {
    const value = derive(new Map(from.map((source, index) => [source, sources[index]?.value as SignalValue])));
    return isValue(value) ? { ...record, value } : failed("derivation-failed");
  } catch {
    return failed("derivation-failed");
  }
}

function timeOf({ asOf }: InputRecord): number {
  return Date.parse(asOf as string);
}

function expiryOf(record: InputRecord): number {
  return timeOf(record) + Math.round((record.boundSeconds ?? Infinity) * SECOND);
}
