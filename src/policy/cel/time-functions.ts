import { DateTime, FixedOffsetZone } from "luxon";
import type { Budget } from "./budget.js";
import { decimalText, type Exact, multiply, parseExact, truncate } from "./numbers.js";
import { Duration, Instant, instantAt, NANOS_PER_MILLI, parseAnyInstant, parseCelDuration, zoneNamed } from "./time.js";
import { isNumber, type Value } from "./values.js";

type TimeFunction = (args: Value[], context: { budget: Budget }) => Value | undefined;

const PARSING_STEPS = 50;
const TIME_ZONE_STEPS = 200;

/** As in CEL, months, days of the month and year, and days of the week count from 0, which is Sunday. */
const CALENDAR_FIELDS: Record<string, (time: DateTime) => number> = {
  getFullYear: ({ year }) => year,
  getMonth: ({ month }) => month - 1,
  getDate: ({ day }) => day,
  getDayOfMonth: ({ day }) => day - 1,
  getDayOfYear: ({ ordinal }) => ordinal - 1,
  getDayOfWeek: ({ weekday }) => weekday % 7,
  getHours: ({ hour }) => hour,
  getMinutes: ({ minute }) => minute,
  getSeconds: ({ second }) => second,
  getMilliseconds: ({ millisecond }) => millisecond,
};

const MILLIS_IN: Record<string, bigint> = { getHours: 3_600_000n, getMinutes: 60_000n, getSeconds: 1000n };

export const isCalendarField = (name: string): boolean => Object.hasOwn(CALENDAR_FIELDS, name);

/** A field of a timestamp, in UTC or a named zone; or the whole of a duration, in that unit. */
function getter(name: string, field: (time: DateTime) => number): TimeFunction {
  const unit = name === "getMilliseconds" ? 1n : MILLIS_IN[name];
  return ([time, zoneName], { budget }) => {
    budget.spend(zoneName === undefined ? PARSING_STEPS : TIME_ZONE_STEPS);
    if (time instanceof Duration && unit && zoneName === undefined) {
      return parseExact(String(time.nanos / NANOS_PER_MILLI / unit));
    }
    const zone = zoneName === undefined ? FixedOffsetZone.utcInstance : isZoneName(zoneName) && zoneNamed(zoneName);
    if (!zone) budget.spend(10 * TIME_ZONE_STEPS);
    return zone && time instanceof Instant ? field(DateTime.fromMillis(time.millis, { zone })) : undefined;
  };
}

const isZoneName = (value: Value): value is string => typeof value === "string" && value.length <= 64;

function fromSeconds(seconds: Exact): Instant | undefined {
  const nanos = multiply(seconds, 1e9);
  return nanos === undefined ? undefined : instantAt(BigInt(decimalText(truncate(nanos) as Exact)));
}

export const TIME_FUNCTIONS: Record<string, TimeFunction> = {
  timestamp([value = null], { budget }) {
    budget.spend(PARSING_STEPS);
    if (typeof value === "string") return parseAnyInstant(value);
    return isNumber(value) ? fromSeconds(value) : undefined;
  },
  duration([text], { budget }) {
    budget.spend(PARSING_STEPS);
    return typeof text === "string" ? parseCelDuration(text) : undefined;
  },
  ...Object.fromEntries(Object.entries(CALENDAR_FIELDS).map(([name, field]) => [name, getter(name, field)])),
};
