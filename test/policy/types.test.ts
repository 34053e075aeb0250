import { expect, it } from "vitest";
import { compileType } from "../../src/policy/types/value-type.js";

const node = (op, $ref) => ({ properties: { args: { type: "array", items: { $ref } }, op: { const: op } } });
const nested = (depth) => ({ op: "or", args: depth > 0 ? [nested(depth - 1)] : [] });
const FILTER = { type: "object", anyOf: [node("and", "#"), node("or", "#")] };

it("reads a type that refers to itself", () => {
  expect(compileType(FILTER).read(nested(5))).toEqual({ value: nested(5) });
  expect(compileType(FILTER).read({ op: "or", args: [{ op: "not" }] })).toHaveProperty("problem");
});

it.each([
  ["is visited exponentially often", FILTER, nested(20)],
  ["meets a costly pattern", { type: "string", pattern: "a.{1,200}\\d$" }, "ab".repeat(100_000)],
])("refuses a value that %s", (_, type, value) => {
  expect(compileType(type).read(value).problem).toMatch(/too large to check: .* 1,000,000 steps/);
});

it("checks the format of keys, and leaves them as they are", () => {
  const { read } = compileType({ type: "object", propertyNames: { format: "path" } });
  expect(read({ "/a/": "/a/" })).toEqual({ value: { "/a/": "/a/" } });
  expect(read({ a: 1 })).toHaveProperty("problem");
});

it.each(["a@rival.example(x)", '"a"@rival.example', "a@rival.example,b@own.example"])(
  "takes %s for no email address",
  (text) => {
    expect(compileType({ type: "string", format: "email" }).read(text).problem).toBe("must be one email address");
  },
);
