import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { parse } from "yaml";
import { SINGLE_VARIABLES, VARIABLE_GROUPS } from "../../src/policy/cel/syntax.js";
import { checker } from "../../src/policy/cel/type-check.js";
import { policyFile } from "../../src/policy/schema.js";
import { policyOf } from "../support/policies.js";

const manual = readFileSync(new URL("../../docs/policy.md", import.meta.url), "utf8");
const tableAfter = (heading) => manual.slice(manual.indexOf(heading)).split("\n\n")[0];
const namesIn = (text, pattern) => new Set([...text.matchAll(pattern)].map(([, name]) => name));

it("lists every variable that a condition may read", () => {
  expect(namesIn(tableAfter("| Variable |"), /^\| `(\w+)/gm)).toEqual(
    new Set([...VARIABLE_GROUPS, ...SINGLE_VARIABLES]),
  );
});

it("lists every function that a condition may call", () => {
  // The library declares optional values, whose syntax is switched off. `__as` is the type checker's own.
  const usable = checker.getDefinitions().functions.filter(({ signature }) => !/^(optional|__)/i.test(signature));
  expect(namesIn(tableAfter("| For | Function |"), /(\w+)\(/g)).toEqual(new Set(usable.map(({ name }) => name)));
});

it("names every key of a policy", () => {
  const named = namesIn(tableAfter("| Key | Default |"), /`(\w+)`/g);
  expect(Object.keys(policyFile.shape).filter((key) => !named.has(key))).toEqual([]);
});

it("has examples that make one sound policy together", async () => {
  const blocks = [...manual.matchAll(/```yaml\n(.*?)```/gs)].map(([, block]) => block);
  const policy = await policyOf(blocks.filter((block) => !Array.isArray(parse(block))).join(""));
  expect(policy.rules.length).toBeGreaterThan(5);
});
