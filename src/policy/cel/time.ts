import { LRUCache } from "lru-cache";
import { DateTime, FixedOffsetZone, IANAZone, type Zone } from "luxon";
import { parseTimestamp, SECOND } from "../../crypto/time.js";

export const NANOS_PER_MILLI = 1_000_000n;

/** CEL's timestamp, in nanoseconds since the Unix epoch. */
export class Instant {
  constructor(readonly nanos: bigint) {}

  static fromMillis(millis: number): Instant {
    return new Instant(BigInt(Math.floor(millis)) * NANOS_PER_MILLI);
  }

  /** Rounded down. */
  get millis(): number {
    return Number(this.nanos / NANOS_PER_MILLI) - Number(this.nanos % NANOS_PER_MILLI < 0n);
  }
}

/** CEL's duration, in nanoseconds. */
export class Duration {
  constructor(readonly nanos: bigint) {}
}

const EARLIEST = Instant.fromMillis(Date.parse("0000-01-01T00:00:00+23:59")).nanos;
const LATEST = Instant.fromMillis(Date.parse("9999-12-31T23:59:59.999-23:59") + SECOND).nanos;

/** Undefined outside the years that RFC 3339 can write. */
export function instantAt(nanos: bigint): Instant | undefined {
  return nanos >= EARLIEST && nanos <= LATEST ? new Instant(nanos) : undefined;
}

const RFC_3339 = /^(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d):(\d\d)(?:\.(\d+))?(Z|[+-]\d\d:\d\d)$/i;

/** Reads any RFC 3339 time. A leap second is read as the second after it, and a fraction to nine digits. */
export function parseInstant(text: string): Instant | undefined {
  const [, date, minute, second, fraction = "", offset] = RFC_3339.exec(text) ?? [];
  const isLeap = second === "60";
  const millis = parseTimestamp(`${date}T${minute}:${isLeap ? "59" : second}${offset?.toUpperCase()}`);
  if (millis === undefined) return undefined;
  const whole = Instant.fromMillis(isLeap ? millis + SECOND : millis);
  return new Instant(whole.nanos + BigInt(fraction.slice(0, 9).padEnd(9, "0")));
}

/** Also reads other ISO 8601 and email spellings, but never one without an offset, whose meaning would be a guess. */
export function parseAnyInstant(text: string): Instant | undefined {
  const instant = parseInstant(text);
  if (instant || text.length > 40) return instant;
  const hasOffset = /T.*(Z|[+-]\d\d(:?\d\d)?)$/.test(text);
  const time = hasOffset ? DateTime.fromISO(text, { zone: "utc" }) : DateTime.fromRFC2822(text, { zone: "utc" });
  return time.isValid ? instantAt(Instant.fromMillis(time.toMillis()).nanos) : undefined;
}

const NANOS = { ns: 1, us: 1e3, µs: 1e3, ms: 1e6, s: 1e9, m: 60e9, h: 3600e9, d: 86_400e9 };
const DURATION_PART = /(\d*)(?:\.(\d*))?(ns|us|µs|ms|s|m|h|d)/gy;

/** Reads CEL's spelling, such as `1h30m` or `-0.5s`, and days of 24 hours. */
export function parseCelDuration(text: string): Duration | undefined {
  const unsigned = text.replace(/^[+-]/, "");
  const parts = text.length <= 100 ? [...unsigned.matchAll(DURATION_PART)] : [];
  if (parts.length === 0 || parts.map(([part]) => part).join("") !== unsigned) return undefined;
  let nanos = 0n;
  for (const [, whole, fraction = "", unit] of parts) {
    if (!whole && !fraction) return undefined;
    nanos += (BigInt(whole + fraction) * BigInt(NANOS[unit as keyof typeof NANOS])) / 10n ** BigInt(fraction.length);
  }
  return new Duration(text.startsWith("-") ? -nanos : nanos);
}

const zones = new LRUCache<string, Zone>({ max: 1000 });

/** An IANA name, or an offset such as `+02:00`. Luxon itself would read "local" as the server's own zone. */
export function zoneNamed(name: string): Zone | undefined {
  if (/^[+-]([01]\d|2[0-3]):[0-5]\d$/.test(name)) return FixedOffsetZone.parseSpecifier(`UTC${name}`);
  // Luxon remembers every spelling for ever, and a name may come from an agent.
  const folded = name.toLowerCase();
  if (!zones.has(folded) && IANAZone.isValidZone(folded)) zones.set(folded, IANAZone.create(folded));
  return zones.get(folded);
}

/** The first millisecond of the calendar day or month that `time` lies in. */
export function startOf(unit: "day" | "month", time: number, zone: Zone): number {
  const start = DateTime.fromMillis(time, { zone }).startOf(unit);
  // Where clocks go back from 01:00 there are two midnights, and Luxon may give the later one.
  return Math.min(...start.getPossibleOffsets().map((each) => each.toMillis()));
}
