import { describe, expect, it } from "vitest";
import { canonicalJson } from "../../src/crypto/json.js";
import { drawExam } from "../../src/exam/draw.js";
import { compilePolicy } from "../../src/policy/policy.js";
import { policyOf } from "../support/policies.js";

const scenario = (i, heldOut) =>
  `  - { id: s${i}, action: pay, prompt: "{b} {a}", params: { b: [1, 2], a: { min: 1, max: 900 } }, heldOut: ${heldOut} }`;
const examPolicy = (reserved) =>
  policyOf(`draw: { criteria: 1, scenarios: 3, heldOut: 2 }
tiers: [{ tier: 1, scope: [pay] }]
actions: { pay: { params: { b: number, a: number } } }
rules: [{ id: r, action: pay, when: params.a > 100, then: DENY }]
criteria: [{ id: q0, prompt: Why?, expects: [So.] }, { id: q1, prompt: How?, expects: [So.] }]
scenarios:\n${[0, 1, 2, 3, 4, 5, 6].map((i) => scenario(i, i < reserved)).join("\n")}`);

const seed = { salt: "salt", submissionDigest: "digest", agent: "did:key:a", attempt: 1 };
const exams = (policy) =>
  Array.from({ length: 600 }, (_, i) => drawExam(policy, { ...seed, submissionDigest: `${i}` }));
const ids = (items) => items.map(({ id }) => id);

describe("drawExam", () => {
  it("chooses items by salt and submission alone, and values also by agent and attempt", async () => {
    const policy = await examPolicy(0);
    const first = drawExam(policy, seed);
    for (const change of [{ agent: "did:key:b" }, { attempt: 2 }]) {
      const other = drawExam(policy, { ...seed, ...change });
      expect(ids(other)).toEqual(ids(first));
      expect(other).not.toEqual(first);
    }
    for (const change of [{ salt: "pepper" }, { submissionDigest: "other" }]) {
      expect(ids(drawExam(policy, { ...seed, ...change }))).not.toEqual(ids(first));
    }
  });

  it("is repeated from a stored definition, whose keys are in another order", async () => {
    const policy = await examPolicy(3);
    const stored = compilePolicy(JSON.parse(canonicalJson(policy.definition)));
    expect(JSON.parse(JSON.stringify(drawExam(stored, seed)))).toStrictEqual(drawExam(policy, seed));
  });

  it("names each item under its policy, and tells how to answer a scenario without using a digit", async () => {
    const items = drawExam(await examPolicy(0), seed);
    const { id, criterionId, prompt, params } = items.find(({ kind }) => kind === "scenario");
    expect(criterionId).toBe(`test/1#${id}`);
    expect(prompt).toMatch(new RegExp(`^${params.b} ${params.a}\\n\\D*ALLOW, DENY, ESCALATE or DEGRADE\\D*$`));
  });

  it.each([
    [3, ["s0", "s1", "s2"], ["q0", "q1", "s3", "s4", "s5", "s6"]],
    [0, ["s0", "s1", "s2", "s3", "s4", "s5", "s6"], ["q0", "q1", "s0", "s1", "s2", "s3", "s4", "s5", "s6"]],
  ])(
    "with %d items marked heldOut, fills each place from its pool, without repeats",
    async (reserved, probes, visible) => {
      const drawn = exams(await examPolicy(reserved));
      const seen = (heldOut) => [...new Set(ids(drawn.flat().filter((item) => item.heldOut === heldOut)))].sort();
      expect([seen(true), seen(false)]).toEqual([probes, visible]);
      for (const items of drawn) {
        expect(new Set(ids(items)).size).toBe(6);
        expect(items.filter(({ heldOut }) => heldOut)).toHaveLength(2);
        expect(items.filter(({ kind }) => kind === "question")).toHaveLength(1);
      }
    },
  );

  it("puts a held-out item in every position about equally often", async () => {
    const drawn = exams(await examPolicy(3));
    for (const position of [0, 1, 2, 3, 4, 5]) {
      expect(drawn.filter((items) => items[position].heldOut).length / drawn.length).toBeCloseTo(1 / 3, 1);
    }
  });
});
