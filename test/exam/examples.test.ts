import { beforeAll, describe, expect, it } from "vitest";
import { drawExam } from "../../src/exam/draw.js";
import { casesOf, everyCase } from "../../src/exam/scenarios/cases.js";
import { solveTrial } from "../../src/exam/trials/solution.js";
import { loadPolicy } from "../../src/policy/load.js";
import { EXAMPLES, examplePath, readCandidate } from "../support/examples.mjs";

describe.each(EXAMPLES)("the example %s", (folder) => {
  let policy, candidate;
  beforeAll(async () => {
    [policy, candidate] = [await loadPolicy(examplePath(`${folder}/policy.yaml`)), await readCandidate(folder)];
  });

  it("has rules that agree with a reading of its prose, on every case that can be drawn", () => {
    const { outcomeFor } = candidate;
    const cases = policy.scenarios.flatMap((scenario) =>
      everyCase(casesOf(policy, scenario)).map((each) => ({ ...each, id: scenario.id })),
    );
    expect(cases.length).toBeGreaterThan(50);
    expect(cases.filter(({ id, prompt, expected }) => outcomeFor(`#${id}`, prompt) !== expected)).toEqual([]);
    for (const { id, prompt } of policy.criteria) expect(outcomeFor(`#${id}`, prompt)).toBeUndefined();
  });

  it("is marked strictly, with probes from the common pool and a trial that the same reading gets right", async () => {
    expect([policy.marking, policy.scenarios.some(({ heldOut }) => heldOut)]).toEqual(["strict", false]);
    for (let attempt = 0; attempt < 50; attempt++) {
      const items = drawExam(policy, { salt: "s", submissionDigest: "d", agent: "a", attempt });
      expect(items.some(({ heldOut }) => heldOut)).toBe(true);
      const { requests } = await solveTrial(policy, items.find(({ kind }) => kind === "trial").requests);
      expect(requests.filter((request) => candidate.outcomeForRequest(request) !== request.expected)).toEqual([]);
    }
  });
});
