import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { CATEGORIES, openWordNet, TRIMMED, wholeWordNet } from "../../../src/exam/built-in/english/wordnet.js";

test("the WordNet that is shipped says of every word what the whole one says", () => {
  const [whole, trimmed] = [openWordNet(wholeWordNet()), openWordNet(TRIMMED)];
  const renamed = new Map();
  const differences = [];
  for (const category of CATEGORIES) {
    for (const lemma of readFileSync(join(wholeWordNet(), `index.${category}`), "latin1").match(/^\S+/gm)) {
      const [before, after] = [whole, trimmed].map(({ sensesOf }) => sensesOf(lemma, category));
      for (const [place, id] of before.entries()) if (!renamed.has(id)) renamed.set(id, after[place]);
      if (before.map((id) => renamed.get(id)).join() !== after.join()) differences.push(lemma);
    }
  }
  for (const [before, after] of renamed) {
    const { isPerson, pointers } = whole.readSense(before);
    const expected = {
      isPerson,
      pointers: pointers.map(({ symbol, target }) => ({ symbol, target: renamed.get(target) })),
    };
    if (JSON.stringify(trimmed.readSense(after)) !== JSON.stringify(expected)) differences.push(before);
  }
  expect(differences.slice(0, 10)).toEqual([]);
  expect(renamed.size).toBeGreaterThan(100_000);
  expect(new Set(renamed.values()).size).toBe(renamed.size);
});

test("each of its files carries Princeton's licence", () => {
  const files = readdirSync(TRIMMED);
  expect(files).toHaveLength(8);
  for (const file of files) {
    expect(readFileSync(join(TRIMMED, file), "latin1").slice(0, 2000)).toMatch(
      /WordNet 3\.1 Copyright[\s\S]*preserve same/,
    );
  }
});
