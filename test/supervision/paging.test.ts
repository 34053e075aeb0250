import fc from "fast-check";
import { expect, test } from "vitest";
import { newestFirst, pageOf, parseKey, positionBelow } from "../../src/supervision/paging.js";
import { SEARCH_WINDOW } from "../../src/views/page.js";

test("pages give every match once, in order, and none looks past its window", async () => {
  const cases = [fc.nat(700), fc.integer({ min: 1, max: 100 }), fc.constantFrom(1, 2, 7, 199, 200, 450)];
  const property = fc.asyncProperty(...cases, async (size, limit, every) => {
    const rows = Array.from({ length: size }, (_, i) => ({ position: size - i }));
    const matches = ({ position }) => position % every === 0;
    const found = [];
    let after;
    do {
      const paging = { after, limit };
      let looked = 0;
      const read = async (count) =>
        rows
          .filter(({ position }) => position < positionBelow(paging))
          .slice(0, count)
          .reverse();
      const itemOf = async (row) => (++looked && matches(row) ? row : undefined);
      const { items, next } = await pageOf({ read, itemOf, keyOf: newestFirst }, paging);
      expect(looked).toBeLessThanOrEqual(SEARCH_WINDOW);
      expect(items.length).toBeLessThanOrEqual(limit);
      found.push(...items);
      after = next && parseKey(next);
    } while (after);
    expect(found).toEqual(rows.filter(matches));
  });
  await fc.assert(property, { seed: 6, numRuns: 60 });
});
