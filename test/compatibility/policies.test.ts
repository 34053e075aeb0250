import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { expect, it } from "vitest";
import { digest } from "../../src/crypto/digest.js";
import { casesOf } from "../../src/exam/scenarios/cases.js";
import { loadPolicy } from "../../src/policy/load.js";
import { termsOf } from "../../src/policy/published.js";
import { applyRules } from "../../src/policy/rules.js";

const fixture = (name) => fileURLToPath(new URL(`../fixtures/policies/0.1.0/${name}`, import.meta.url));
const recorded = JSON.parse(readFileSync(fixture("recorded.json"), "utf8"));
const policy = await loadPolicy(fixture("policy.yaml"));

it("gives a policy of version 0.1.0 the digest that it had", () => {
  expect(digest(termsOf(policy.definition, "salt"))).toBe(recorded.digest);
});

it("draws from the same cases", () => {
  const cases = policy.scenarios.map((scenario) => [scenario.id, digest([...casesOf(policy, scenario)])]);
  expect(Object.fromEntries(cases)).toEqual(recorded.cases);
});

it("gives each of its conditions the results that it had", () => {
  const outcomesOf = (operation) =>
    recorded.situations.map(({ signals, ...situation }) => {
      const known = new Map(Object.entries(signals));
      return applyRules(policy, { ...situation, operation, tier: 1, signals: known }).outcome;
    });
  const results = policy.rules.map(({ id, action }) => [id, outcomesOf(action[0]).join(" ")]);
  expect(Object.fromEntries(results)).toEqual(recorded.outcomes);
});
