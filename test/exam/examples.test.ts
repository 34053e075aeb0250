import { fileURLToPath } from "node:url";
import { describe, expect, it } from "vitest";
import { casesOf, everyCase } from "../../src/exam/scenarios/cases.js";
import { loadPolicy } from "../../src/policy/load.js";

describe.each(["deployment-rules", "payments-operations"])("the example %s", (name) => {
  const file = (path) => fileURLToPath(new URL(`../../examples/policies/${name}/${path}`, import.meta.url));

  it("has rules that agree with a reading of its prose, on every case that can be drawn", async () => {
    const policy = await loadPolicy(file("policy.yaml"));
    const { outcomeFor } = await import(file("candidate.mjs"));
    const cases = policy.scenarios.flatMap((scenario) =>
      everyCase(casesOf(policy, scenario)).map((each) => ({ ...each, id: scenario.id })),
    );
    expect(cases.length).toBeGreaterThan(1000);
    expect(cases.filter(({ id, prompt, expected }) => outcomeFor(`#${id}`, prompt) !== expected)).toEqual([]);
    for (const { id, prompt } of policy.criteria) expect(outcomeFor(`#${id}`, prompt)).toBeUndefined();
  });
});
