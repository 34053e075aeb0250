import fc from "fast-check";
import { expect, test } from "vitest";
import { segmentsOf } from "../../src/console/screens/application/segments.js";

const finding = (state, ...spans) => ({
  kind: "expects",
  state,
  quotes: spans.map(([start, end]) => ({ start, end })),
});

test("marking never adds to an answer or takes from it, whatever the quotes", () => {
  const place = fc.integer({ min: -5, max: 60 });
  const property = fc.property(fc.string({ maxLength: 50 }), fc.array(fc.tuple(place, place)), (answer, spans) => {
    expect(
      segmentsOf(answer, [finding("found", ...spans)])
        .map(({ text }) => text)
        .join(""),
    ).toBe(answer);
  });
  fc.assert(property, { seed: 6 });
});

test("where quotes overlap, the bad one shows", () => {
  expect(segmentsOf("abcdef", [finding("found", [0, 4]), finding("contradicted", [2, 5])])).toEqual([
    { text: "ab", tone: "good", ends: [] },
    { text: "cd", tone: "bad", ends: [1] },
    { text: "e", tone: "bad", ends: [2] },
    { text: "f", tone: undefined, ends: [] },
  ]);
});
