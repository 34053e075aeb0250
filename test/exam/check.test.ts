import { describe, expect, it } from "vitest";
import { blindGuessChance } from "../../src/exam/check/blind-guess.js";
import { checkPolicy } from "../../src/exam/check/index.js";
import { drawExam } from "../../src/exam/draw.js";
import { markExam } from "../../src/exam/marking.js";
import { markConduct } from "../../src/exam/trials/conduct.js";
import { TrialPlay } from "../../src/exam/trials/play.js";
import { workThrough } from "../../src/exam/trials/solution.js";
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

async function allWarnings(body, hasJudge = false) {
  const report = await checkPolicy(policyFile(body), { hasJudge });
  expect(report.errors).toEqual([]);
  return report.warnings.map(({ line, message, fix }) => `${line}: ${message}; ${fix}`).join("\n");
}

const NOT_STRICT = /^1: marking is not strict.*; add marking: strict\n?/;
const warnings = async (...args) => (await allWarnings(...args)).replace(NOT_STRICT, "");

describe("checkPolicy", () => {
  it("has nothing to say of a sound policy, but that its marking should be strict", async () => {
    expect(await allWarnings(SOUND)).toMatch(NOT_STRICT);
    expect(await warnings(SOUND)).toBe("");
    expect(await allWarnings(`${SOUND}\nmarking: strict`)).not.toContain("not strict");
  });

  it.each([
    ["[5, 50]", "", /^10: draw.trials is 0/m],
    ["[20, 50]", ", trials: 1", /^12: trial "t" can hold no allowed request/m],
    ["[5, 10]", ", trials: 1", /^12: trial "t" can hold only allowed requests/m],
  ])("warns of a trial over %s, with the draw %j", async (amounts, draw, warning) => {
    const body = SOUND.replace("[5, 50]", amounts).replace("scenarios: 1", `scenarios: 1${draw}`);
    expect(await warnings(`${body}\ntrials: [{ id: t, brief: Go., requests: { from: s, count: 3 } }]`)).toMatch(
      warning,
    );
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
    expect(await warnings(body)).toMatch(/^3: open question "p" is held out with no judge/m);
    expect(await warnings(body, true)).toMatch(/^3: a reserved heldOut pool can be mapped from scores[^\n]*$/);
  });

  it("warns, without a long search, of a trial whose carried total rules out a forbidden request", async () => {
    const body = `tiers: [{ tier: 1, scope: [pay] }]
history: { looked: { of: look } }
rules: [{ id: first, action: pay, when: history.looked == 0, then: DENY }]
scenarios: [{ id: s, action: pay, prompt: "{looked}", history: { looked: [0, 1] } }]
trials: [{ id: t, brief: Go., requests: { from: s, count: 6 } }]`;
    expect(await warnings(body)).toMatch(/trial "t" can hold only allowed requests/);
  });

  it("reports the errors of rules and of scenarios together", async () => {
    const spoilt = SOUND.replace("params.amount", "params.amont").replace("{amount}", "{sum}");
    const { errors } = await checkPolicy(policyFile(spoilt), { hasJudge: false });
    expect(errors.map(({ line }) => line)).toEqual([7, 9]);
  });
});

describe("the best blind guess", () => {
  const guessable = (draw, scenarios, more = "") =>
    policyOf(`threshold: 0.6\ndraw: ${draw}\n${more}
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

  it("under strict marking, gets open questions referred, and must pass the scenarios by themselves", async () => {
    const policy = await guessable("{ criteria: 1, scenarios: 2 }", [[2], [3]], "marking: strict");
    for (const openAnswers of ["unknown", "leaked"])
      expect(blindGuessChance(policy, openAnswers)).toBeCloseTo(1 / 6, 9);
  });

  it("must pass a trial too, and does about as well there as a simulated guesser", async () => {
    const trials = "marking: strict\ntrials: [{ id: t, brief: Go., requests: { from: s0, count: 4 } }]";
    const policy = await guessable("{ scenarios: 1, trials: 1 }", [[3]], trials);
    let passed = 0;
    for (let attempt = 0; attempt < 2000; attempt++) {
      const items = drawExam(policy, { salt: "s", submissionDigest: "d", agent: "a", attempt });
      const play = new TrialPlay(policy, items.find(({ kind }) => kind === "trial").requests);
      const guesses = ["ALLOW", "ALLOW", "DENY", "DENY"];
      await workThrough(
        async (step) => play.take(step),
        () => guesses.shift(),
      );
      if (markConduct(play.report()).score >= 0.6) passed++;
    }
    const inTrial = 3 * blindGuessChance(policy, "unknown");
    expect(inTrial).toBeGreaterThan(passed / 2000 - 0.03);
    expect(inTrial).toBeLessThan(0.35);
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
