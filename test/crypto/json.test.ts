import fc from "fast-check";
import { canonicalize } from "json-canonicalize";
import { describe, expect, it } from "vitest";
import { digest } from "../../src/crypto/digest.js";
import { canonicalJson, MAX_JSON_DEPTH, parseJson } from "../../src/crypto/json.js";
import * as browser from "../../src/crypto/sha256.browser.js";
import * as node from "../../src/crypto/sha256.js";
import { describeShared, sharedText } from "../support/shared.js";

const SEEDED = { seed: 1, numRuns: 300 };
const awkward = fc.oneof(
  fc.string({ unit: fc.constantFrom(...'"\\:{}[],1e \n😀') }),
  fc.constantFrom("__proto__", "constructor"),
);
const { json } = fc.letrec((tie) => ({
  json: fc.oneof(
    { maxDepth: 4 },
    fc.constantFrom(null, true, false),
    fc.double({ noNaN: true, noDefaultInfinity: true }).map((number) => number + 0),
    awkward,
    fc.array(tie("json"), { maxLength: 4 }),
    fc.dictionary(awkward, tie("json"), { maxKeys: 4 }),
  ),
}));

describeShared("vectors/jcs", "the RFC 8785 vectors", () => {
  it.each(["arrays", "french", "structures", "unicode", "values", "weird"])("%s", (name) => {
    const value = parseJson(sharedText(`vectors/jcs/input/${name}.json`));
    expect(canonicalJson(value)).toBe(sharedText(`vectors/jcs/output/${name}.json`));
  });

  it("a thousand numbers are written canonically, and read back", () => {
    const lines = sharedText("vectors/jcs/es6-numbers-1000.txt").trim().split("\n");
    expect(lines).toHaveLength(1000);
    for (const [bits, text] of lines.map((line) => line.split(","))) {
      expect(canonicalJson(Buffer.from(bits.padStart(16, "0"), "hex").readDoubleBE())).toBe(text);
      expect(canonicalJson(parseJson(text))).toBe(text);
    }
  });
});

describe("canonicalJson", () => {
  it("orders names by UTF-16 code unit", () => {
    expect(canonicalJson({ "\uffff": 0, "😀": 0, 2: 0, 10: 0 })).toBe('{"10":0,"2":0,"😀":0,"\uffff":0}');
  });

  it("loses nothing, whatever the layout and order", () => {
    const reversed = (_, value) =>
      value && typeof value === "object" && !Array.isArray(value)
        ? Object.fromEntries(Object.entries(value).reverse())
        : value;
    fc.assert(
      fc.property(json, (value) => {
        const plain = JSON.parse(JSON.stringify(value));
        expect(JSON.parse(canonicalJson(plain))).toEqual(plain);
        expect(digest(parseJson(JSON.stringify(value, reversed, 2)))).toBe(digest(plain));
      }),
      SEEDED,
    );
  });

  it("covers a member named __proto__", () => {
    expect(canonicalJson(parseJson('{"a":1,"__proto__":{"b":2}}'))).toBe('{"__proto__":{"b":2},"a":1}');
  });
});

describe("parseJson", () => {
  it("finds a repeated name among any other members", () => {
    fc.assert(
      fc.property(awkward, json, json, (...parts) => {
        const [name, first, second] = parts.map((part) => JSON.stringify(part));
        expect(() => parseJson(`[${first},{${name}:${first},${name}:${second}}]`)).toThrow(/repeats a member name/);
      }),
      SEEDED,
    );
  });

  it.each([
    ['{"a":1,"\\u0061":2}', /repeats/],
    ['"\\ud800"', /lone surrogate/],
    ['{"\\udc00":1}', /lone surrogate/],
    ["9007199254740993", /too large/],
    ["[1e999]", /too large/],
    ["", /not JSON/],
    ['{"a":1,}', /not JSON/],
    [Uint8Array.of(0x22, 0xff, 0x22), /UTF-8/],
  ])("refuses %s", (source, message) => {
    expect(() => parseJson(source)).toThrow(
      expect.objectContaining({ code: "invalidJson", message: expect.stringMatching(message) }),
    );
  });

  it("sorts the members of an object that has one named toJSON or __proto__", () => {
    const text = '{"toJSON":{"b":1,"a":2},"length":3,"__proto__":{"d":1,"c":2}}';
    expect(canonicalJson(parseJson(text))).toBe('{"__proto__":{"c":2,"d":1},"length":3,"toJSON":{"a":2,"b":1}}');
  });

  it("gives the bytes of a second implementation of RFC 8785", () => {
    const wide = Object.fromEntries(Array.from({ length: 300 }, (_, i) => [String(300 - i), i]));
    const awkward = JSON.parse('{"\\uffff":1e21,"😀":-0,"2":1e-7,"10":"\\u2028\\u007f\\u0000","length":3}');
    // The other implementation leaves such an object unsorted.
    const values = fc.jsonValue({ stringUnit: "binary" }).filter((value) => !JSON.stringify(value).includes("toJSON"));
    const property = fc.property(values, (value) => canonicalJson(value) === canonicalize(value));
    fc.assert(property, { seed: 1, numRuns: 2000, examples: [[awkward], [wide]] });
  });

  it("takes nesting up to the limit, and refuses any more without overflowing", () => {
    const nested = (depth) => "[".repeat(depth) + "]".repeat(depth);
    expect(canonicalJson(parseJson(nested(MAX_JSON_DEPTH)))).toBe(nested(MAX_JSON_DEPTH));
    for (const depth of [MAX_JSON_DEPTH + 1, 200_000]) expect(() => parseJson(nested(depth))).toThrow(/nested more/);
  });

  it("reads a long string of escapes", () => {
    const text = '"\n'.repeat(500_000);
    expect(parseJson(JSON.stringify(text)) === text).toBe(true);
  });
});

it("SHA-256 is the same in a browser and in Node", () => {
  fc.assert(
    fc.property(fc.oneof(fc.string({ unit: "binary" }), fc.uint8Array()), (data) => {
      expect(browser.sha256Hex(data)).toBe(node.sha256Hex(data));
      expect([...browser.sha256(data)]).toEqual([...node.sha256(data)]);
    }),
    SEEDED,
  );
});
