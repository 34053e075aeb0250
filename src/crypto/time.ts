/** Milliseconds since the Unix epoch. Passed in wherever time decides something. */
export type Clock = () => number;

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

const TIMESTAMP =
  /^(\d{4})-(0[1-9]|1[0-2])-(0[1-9]|[12]\d|3[01])T(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d+)?(?:Z|[+-]((?:[01]\d|2[0-3]):[0-5]\d))$/;

/** Reads an RFC 3339 timestamp with no leap second. `Date.parse` alone would roll 30 February over into March. */
export function parseTimestamp(text: unknown, maxOffset = "23:59"): number | undefined {
  const match = typeof text === "string" ? TIMESTAMP.exec(text) : null;
  if (!match) return undefined;
  const [whole, year, month, day, offset = "00:00"] = match;
  // The calendar repeats every 400 years; the shift keeps Date.UTC from reading years below 100 as 19xx.
  const daysInMonth = new Date(Date.UTC(Number(year) + 400, Number(month), 0)).getUTCDate();
  if (Number(day) > daysInMonth || offset > maxOffset) return undefined;
  // V8 drops the leading zeros of a fraction that has ten digits or more.
  return Date.parse(whole.replace(/(?<=\.\d{3})\d+/, ""));
}

let latest = { time: Number.NaN, text: "" };

/** Caches the last result, since a decision's record formats the same time a dozen times. */
export function timestamp(time: number): string {
  if (time !== latest.time) latest = { time, text: new Date(time).toISOString() };
  return latest.text;
}

const UNITS = { d: DAY, h: HOUR, m: MINUTE, s: SECOND, ms: 1 } as const;

/** Reads `500ms`, `90s`, `30m`, `12h` or `30d` as milliseconds. */
export function parseDuration(text: string): number | undefined {
  const match = /^(\d{1,6}) ?(ms|s|m|h|d)$/.exec(text.trim());
  return match ? Number(match[1]) * UNITS[match[2] as keyof typeof UNITS] : undefined;
}

/** Rounds down to the largest unit that fits, such as `3h`. */
export function formatDuration(duration: number): string {
  const [unit, size] = Object.entries(UNITS).find(([, size]) => duration >= size) ?? ["s", SECOND];
  return `${Math.max(0, Math.floor(duration / size))}${unit}`;
}
