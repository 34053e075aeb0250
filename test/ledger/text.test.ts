import fc from "fast-check";
import { expect, it } from "vitest";
import { canonicalJson } from "../../src/crypto/json.js";
import { ledgerText } from "../../src/ledger/text.js";

it("writes the bytes of RFC 8785", () => {
  const awkward = JSON.parse(
    '{"\\uffff":1e21,"😀":-0,"2":1e-7,"10":"\\u2028\\u007f\\u0000","__proto__":{"b":1,"a":2},"length":3}',
  );
  const wide = Object.fromEntries(Array.from({ length: 300 }, (_, i) => [String(300 - i), i]));
  const values = fc.jsonValue({ stringUnit: "binary" }).map((value) => ({ value, absent: undefined }));
  const property = fc.property(values, (value) => ledgerText(value) === canonicalJson(value));
  fc.assert(property, { seed: 1, numRuns: 2000, examples: [[awkward], [wide]] });
  expect(ledgerText(awkward)).toMatch(/^\{"10":.*"2":.*"😀":0,"\uffff":1e\+21\}$/su);
});
