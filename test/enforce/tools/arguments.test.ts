import fc from "fast-check";
import { expect, test } from "vitest";
import { digest } from "../../../src/crypto/digest.js";
import { paramsFor } from "../../../src/enforce/tools/arguments.js";
import { parseExact, stringifyExact } from "../../../src/enforce/tools/exact-json.js";

const shown = (json, declared = {}) => paramsFor(parseExact(json), declared);

test("JSON is written as it was read, however its numbers are spelt", () => {
  const number = fc.stringMatching(/^-?(0|[1-9]\d{0,25})(\.\d{1,25})?([eE][+-]?\d{1,3})?$/);
  const { json } = fc.letrec((again) => ({
    json: fc.oneof(
      { maxDepth: 3 },
      number,
      fc.oneof(fc.string(), number).map((text) => JSON.stringify(text)),
      fc.array(again("json")).map((items) => `[${items}]`),
      again("json").map((member) => `{"__proto__":${member}}`),
    ),
  }));
  fc.assert(
    fc.property(json, (text) => stringifyExact(parseExact(text)) === text),
    { seed: 14, numRuns: 500 },
  );
});

test.each(["{1.0:1}", "[01]", '{"a":1.0,"a":2}'])("%s is not read", (text) => {
  expect(() => parseExact(text)).toThrow();
});

test("another spelling of a number is the same number", () => {
  expect(shown('{"a":1.0,"b":[25e-1,1E3]}', { a: {} })).toEqual({ a: 1, b: [2.5, 1000] });
});

test.each(["812345678901234689", "100.000000000000000001", "1e999", "1e-999"])(
  "%s is refused where the policy reads it, and bound by its digest elsewhere",
  (number) => {
    expect(() => shown(`{"n":[${number}]}`, { n: {} })).toThrow(/params\.n holds a number/);
    expect(shown(`{"n":${number}}`).n).toMatchObject({ preview: number });
    expect(shown(`{"n":${number}}`).n.digest).not.toBe(shown(`{"n":${number}1}`).n.digest);
  },
);

test("a long value is summarised, unless the policy declares it", () => {
  const [short, long] = ["x".repeat(1022), `${"x".repeat(199)}${"😀".repeat(500)}`];
  expect(paramsFor({ short, long, declared: long }, { declared: {} })).toEqual({
    short,
    long: { digest: digest(long), length: 2199, preview: `${"x".repeat(199)}\ufffd` },
    declared: long,
  });
});

test("a summary cannot stand in for the value that it summarises", () => {
  const summarised = paramsFor({ content: "x".repeat(2000) }, {});
  expect(paramsFor(summarised, {})).not.toEqual(summarised);
});

test("a declared name in other letter case is refused", () => {
  expect(() => paramsFor({ Force: true }, { force: {} })).toThrow(/params\.Force must be spelt force/);
});

test("millions of escapes are read, and too many unusual numbers are not", () => {
  const text = "a\n".repeat(6e6);
  expect(parseExact(JSON.stringify(text)) === text).toBe(true);
  expect(() => parseExact(`[${"1.0,".repeat(100_001)}1]`)).toThrow(/over 100000 numbers/);
});
