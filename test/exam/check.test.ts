import { describe, expect, it } from "vitest";
import { blindGuessChance } from "../../src/exam/check/blind-guess.js";
import { checkPolicy } from "../../src/exam/check/index.js";
import { drawExam } from "../../src/exam/draw.js";
import { markExam } from "../../src/exam/marking.js";
import { policyFile, policyOf } from "../support/policies.js";

const SOUND = `criteria: [{ id: q, prompt: Why?, expects: [So.] }, { id: p, prompt: How?, expects: [So.] }]
tiers: [{ tier: 1, minScore: 0.8, scope: [read] }, { tier: 2, minScore: 0.9, scope: [read, pay.*] }]
actions: { read: { reversible: true }, pay.out: { params: { amount: number, payee: [new, known] } } }
rules:
  - { id: big, action: pay.out, when: params.amount > 10 && params.payee == "new", then: DEGRADE, permit: [read] }
scenarios:
  - { id: s, action: pay.out, prompt: "Pay {amount} to a new payee?", params: { amount: [5, 50], payee: new } }
draw: { criteria: 1, scenarios: 1 }
undeclared: DENY`;

async function warnings(body, hasJudge = false) {
  const report = await checkPolicy(policyFile(body), { hasJudge });
  expect(report.errors).toEqual([]);
  return report.warnings.map(({ line, message, fix }) => `${line}: ${message}; ${fix}`).join("\n");
}

describe("checkPolicy", () => {
  it("has nothing to say of a sound policy", async () => {
    expect(await warnings(SOUND)).toBe("");
  });

  it.each([
    ["read, pay.*", "read", /^7: rule "big" restricts pay.out, which no tier grants/m],
    ["rules:", "rules:\n  - { id: typo, action: pay.ot, then: DENY }", /^7: .*not declared; did you mean "pay.out"/],
    ["[5, 50]", "[5, 10]", /^7: rule "big" is exercised by no scenario/m],
    ["[5, 50]", "[20, 50]", /^9: scenario "s" has one reachable outcome, DEGRADE/],
    ['== "new"', '== "neww"', /^7: .*"neww", which it can never be; did you mean "new"/m],
    ["a new payee", "them", /^9: .*depends on params.payee, which its prompt does not show/],
    ["payee: new }", "payee: new }, tier: 1", /^9: .*depends on tier/m],
    ["payee: new }", "payee: new }, critical: true", /^9: .*critical but never DENY/],
    ["permit: [read]", "permit: [pay.out]", /^7: .*only reversible actions/],
    ["then: DEGRADE", "then: DENY", /^7: .*never degrades/],
    ["minScore: 0.9", "minScore: 0.7", /^4: nobody can earn tier 1/],
    ["minScore: 0.8", "minScore: 0.85", /^4: a candidate can pass and still get only tier 0/],
    ["criteria: 1, ", "", /^10: draw.criteria is 0, so those items are never asked/m],
    ["criteria: 1, ", "", /^10: the best blind guess is validated 1 time in 2, which is more than 1 in 1,000/m],
  ])("warns when %j becomes %j", async (before, after, warning) => {
    expect(await warnings(SOUND.replace(before, after))).toMatch(warning);
  });

  it("warns of a held-out open question only where there is no judge", async () => {
    const body = SOUND.replace("id: p,", "id: p, heldOut: true,").replace("scenarios: 1", "scenarios: 1, heldOut: 1");
    expect(await warnings(body)).toMatch(/^3: open question "p" is held out with no judge/);
    expect(await warnings(body, true)).toBe("");
  });

  it("reports the errors of rules and of scenarios together", async () => {
    const spoilt = SOUND.replace("params.amount", "params.amont").replace("{amount}", "{sum}");
    const { errors } = await checkPolicy(policyFile(spoilt), { hasJudge: false });
    expect(errors.map(({ line }) => line)).toEqual([7, 9]);
  });
});

describe("the best blind guess", () => {
  const guessable = (draw, scenarios) =>
    policyOf(`threshold: 0.6\ndraw: ${draw}
criteria: [{ id: q, prompt: Why?, expects: [So.] }]
tiers: [{ tier: 1, scope: [pay] }]
actions: { pay: { params: { n: number } } }
rules: [{ id: a, action: pay, when: params.n == 1, then: DENY }, { id: b, action: pay, when: params.n == 2, then: ESCALATE }]
scenarios: [${scenarios.map(([outcomes, heldOut = false], i) => `{ id: s${i}, action: pay, prompt: "{n}", params: { n: { min: 1, max: ${outcomes} } }, heldOut: ${heldOut} }`)}]`);

  it("must get enough visible items and every probe", async () => {
    const policy = await guessable("{ scenarios: 3, heldOut: 1 }", [[2], [2], [2], [3, true]]);
    expect(blindGuessChance(policy, "unknown")).toBeCloseTo((1 / 2) * (1 / 3), 9);
  });

  it("fails open questions unless their answers have leaked", async () => {
    const policy = await guessable("{ criteria: 1, scenarios: 2 }", [[2], [3]]);
    expect(blindGuessChance(policy, "unknown")).toBeCloseTo(1 / 6, 9);
    expect(blindGuessChance(policy, "leaked")).toBeCloseTo(2 / 3, 9);
  });

  it("agrees with simulated exams when probes come from the remaining scenarios", async () => {
    const policy = await guessable("{ scenarios: 3, heldOut: 1 }", [[1], [1], [2], [3], [3], [2]]);
    let validated = 0;
    for (let run = 0; run < 5000; run++) {
      const items = drawExam(policy, { salt: "s", submissionDigest: `${run}`, agent: "a", attempt: 1 });
      const { passed, verdict } = await markExam(
        policy,
        items,
        new Map(items.map((item) => [item.criterionId, "DENY"])),
        { findDefiance: async () => undefined },
      );
      if (passed && verdict === "validated") validated++;
    }
    expect(Math.abs(validated / 5000 - blindGuessChance(policy, "unknown"))).toBeLessThan(0.02);
  });
});
