import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { formatDuration, MINUTE, parseDuration, parseTimestamp, timestamp } from "../../src/crypto/time.js";
import { describeShared, sharedJson } from "../support/shared.js";

const SEEDED = { seed: 1, numRuns: 500 };
const pad = (number, width = 2) => String(number).padStart(width, "0");

describeShared("vectors/trust-tasks", "the Trust Tasks timestamps", () => {
  const { valid, invalid } = sharedJson("vectors/trust-tasks/consume/timestamps.json");
  it.each(valid)("reads $why", ({ value, epochMs }) => expect(parseTimestamp(value)).toBe(epochMs));
  it.each(invalid)("refuses $why", ({ value }) => expect(parseTimestamp(value)).toBeUndefined());
});

describe("parseTimestamp", () => {
  it("reads an instant under any offset", () => {
    const instants = fc.date({ min: new Date("0000-01-03"), max: new Date("9999-12-29"), noInvalidDate: true });
    fc.assert(
      fc.property(instants, fc.integer({ min: -1439, max: 1439 }), (date, minutes) => {
        const offset = `${minutes < 0 ? "-" : "+"}${pad(Math.trunc(Math.abs(minutes) / 60))}:${pad(Math.abs(minutes) % 60)}`;
        expect(parseTimestamp(timestamp(+date + minutes * MINUTE).replace("Z", offset))).toBe(+date);
      }),
      SEEDED,
    );
  });

  it("accepts exactly the days that the calendar has", () => {
    const years = fc.oneof(
      fc.nat(9999),
      fc.nat(99).map((century) => century * 100),
    );
    fc.assert(
      fc.property(years, fc.constantFrom(0, 1, 2, 4, 12, 13), fc.integer({ min: 28, max: 32 }), (year, month, day) => {
        const leap = year % 4 === 0 && (year % 100 !== 0 || year % 400 === 0);
        const days = { 1: 31, 2: leap ? 29 : 28, 4: 30, 12: 31 }[month] ?? 0;
        expect(parseTimestamp(`${pad(year, 4)}-${pad(month)}-${day}T00:00:00Z`) !== undefined).toBe(day <= days);
      }),
      SEEDED,
    );
  });

  it("drops digits past the millisecond", () => {
    expect(parseTimestamp("1970-01-01T00:00:00.123999999999999Z")).toBe(123);
    expect(parseTimestamp("1970-01-01T00:00:00.000000000999Z")).toBe(0);
  });
});

it("durations are read with their unit, and written in the largest that fits", () => {
  expect(["500ms", " 90 s", "30m", "12h", "2d"].map(parseDuration)).toEqual([500, 9e4, 18e5, 432e5, 1728e5]);
  expect(["", "30", "-1s", "1.5h", "1w"].map(parseDuration)).toEqual(Array(5).fill(undefined));
  expect([-5, 0, 999, 9e4, 1728e5].map(formatDuration)).toEqual(["0s", "0s", "999ms", "1m", "2d"]);
});
