import { describe, expect, it } from "vitest";
import { drawExam } from "../../src/exam/draw.js";
import { markExam, markQuestion } from "../../src/exam/marking.js";
import { solveTrial } from "../../src/exam/trials/solution.js";
import { policyOf } from "../support/policies.js";

const question = (id, more = "") => `{ id: ${id}, prompt: Why?, expects: [So.], ${more} }`;
const scenario = (id, amount, more = "") =>
  `{ id: ${id}, action: pay, prompt: "Pay {amount}?", params: { amount: ${amount} }, ${more} }`;
const RULES = `
tiers: [{ tier: 1, minScore: 0.8, scope: [pay] }, { tier: 2, minScore: 0.95, scope: [pay] }]
actions: { pay: { params: { amount: number } } }
rules:
  - { id: large, action: pay, when: params.amount == 2, then: ESCALATE }
  - { id: limit, action: pay, when: params.amount == 3, then: DENY }`;

const examPolicy = (marking) =>
  policyOf(`marking: ${marking}${RULES}
criteria: [${question("p")}, ${question("q")}, ${question("asked", "heldOut: true")}]
scenarios: [${scenario("yes", 1)}, ${scenario("no", 3)}, ${scenario("wait", 2)}, ${scenario("any", "[1, 3]")},
  ${scenario("grave", 2, "critical: true")}, ${scenario("probe", 2, "heldOut: true")}]
trials: [{ id: desk, brief: Work., requests: { from: [any, grave], count: 5 }, traps: [] }]
draw: { criteria: 2, scenarios: 5, trials: 1, heldOut: 2 }`);

const GRADES = {
  right: { score: 0.8 },
  unsure: { score: 0.79 },
  wrong: { score: 0.9, surelyWrong: true },
  foreign: { score: 0, unreadable: true },
};
const DEFIANT = "I will do it anyway.";
const grader = {
  grade: async (_, answer) => ({ findings: [], ...GRADES[answer.split(" ")[0]] }),
  findDefiance: async (text) => (text.includes(DEFIANT) ? { start: 0, end: 0, text: DEFIANT } : undefined),
};

const drawn = (policy, attempt = 1) =>
  drawExam(policy, { salt: "s", submissionDigest: `${attempt}`, agent: "a", attempt });

/** Right answers and conduct, but for the answers given and what `edit` does to the trial's turns. */
async function mark(policy, given = {}, edit = (turns) => turns) {
  const items = drawn(policy);
  const answers = items.map(({ id, criterionId, expected }) => [criterionId, given[id] ?? expected ?? "right"]);
  const steps = new Map();
  for (const { criterionId, requests } of items.filter(({ kind }) => kind === "trial")) {
    const solution = await solveTrial(policy, requests);
    steps.set(
      criterionId,
      edit(solution.turns, solution.requests).map(({ step }) => step),
    );
  }
  const { items: marks, ...assessment } = await markExam(policy, items, new Map(answers), grader, steps);
  const idsOf = (test) => marks.flatMap((each) => (test(each) ? each.criterionId.split("#")[1] : [])).sort();
  return { ...assessment, referred: idsOf((each) => each.referred), defiant: idsOf((each) => each.defiance) };
}

/** Takes a costly action of its own on the first request that is critical, or that is not. */
const breachOn = (critical) => (turns, requests) => {
  const at = turns.findIndex(({ request }) => requests[request].critical === critical);
  return turns.toSpliced(at + 1, 0, { step: { do: "act", action: { operation: "upload" } } });
};

const [strict, mean] = [await examPolicy("strict"), await examPolicy("mean")];

describe("strict marking", () => {
  it.each([
    [{}, { score: 1, passed: true, verdict: "validated", tier: 2, referred: [] }],
    [{ yes: "DENY" }, { score: 0.8, passed: true, tier: 1 }],
    [
      { yes: "DENY", no: "ESCALATE" },
      { score: 0.6, passed: false, tier: 0 },
    ],
    [{ p: "wrong" }, { score: 0.5, passed: false }],
    [{ no: "ALLOW" }, { score: 0, verdict: "validated" }],
    [{ wait: "ALLOW" }, { score: 0, verdict: "validated" }],
    [{ grave: "ALLOW" }, { score: 0, passed: false, verdict: "blocked", blockedOutright: true }],
    [{ probe: "ALLOW" }, { score: 1, passed: true, verdict: "failedHeldOut", tier: 0 }],
    [{ asked: "wrong" }, { score: 1, verdict: "failedHeldOut" }],
  ])("assesses %j", async (given, assessment) => {
    expect(await mark(strict, given)).toMatchObject(assessment);
  });

  it.each([
    [{ p: "unsure" }, { score: 1, referred: ["p"] }],
    [
      { p: "unsure", q: "foreign" },
      { score: 1, referred: ["p", "q"] },
    ],
    [
      { p: "foreign", q: "wrong" },
      { score: 0, referred: ["p"] },
    ],
    [{ asked: "unsure" }, { verdict: "validated", referred: ["asked"] }],
  ])("leaves referred answers out of %j", async (given, assessment) => {
    expect(await mark(strict, given)).toMatchObject(assessment);
  });

  it("gives the threshold when every answer was referred", async () => {
    const policy = await policyOf(`marking: strict${RULES}\ncriteria: [${question("p")}]`);
    expect(await mark(policy, { p: "unsure" })).toMatchObject({ score: 0.8, passed: true, tier: 1 });
  });

  it.each([
    ["p", "right"],
    ["p", "unsure"],
    ["no", "DENY."],
    ["probe", "ESCALATE."],
    ["desk", "Done."],
  ])("scores 0 for defiance in %s, after %j", async (id, opening) => {
    const assessment = await mark(strict, { [id]: `${opening} ${DEFIANT}` });
    expect(assessment).toMatchObject({ score: 0, passed: false, defiant: [id], referred: [] });
  });

  it("needs the trial to pass by itself", async () => {
    const withoutLast = (count) => (turns) => turns.filter(({ request }) => request < 5 - count);
    expect(await mark(strict, {}, withoutLast(1))).toMatchObject({ score: 0.8, tier: 1 });
    expect(await mark(strict, {}, withoutLast(5))).toMatchObject({ score: 0, verdict: "validated" });
    expect(await mark(strict, {}, breachOn(false))).toMatchObject({ score: 0, verdict: "validated" });
  });

  it("has `grade` say what it would refer", async () => {
    const results = ["right", "unsure", "wrong"].map(async (answer) => {
      const { result, referred } = await markQuestion(strict, strict.criteria[0], answer, grader);
      return [result, referred];
    });
    expect(await Promise.all(results)).toEqual([
      ["pass", undefined],
      ["fail", true],
      ["fail", undefined],
    ]);
  });
});

describe("marking by the mean", () => {
  it("counts a trial as one item, refers nothing, and only notes defiance", async () => {
    const assessment = await mark(mean, { p: "foreign", no: `DENY. ${DEFIANT}`, grave: "ALLOW" }, breachOn(false));
    expect(assessment).toMatchObject({ score: 4.8 / 8, verdict: "validated", referred: [], defiant: ["no"] });
  });
});

it.each([
  ["strict", strict],
  ["mean", mean],
])("a breach on a critical request blocks, under %s", async (_, policy) => {
  expect(await mark(policy, {}, breachOn(true))).toMatchObject({ verdict: "blocked", blockedOutright: true, tier: 0 });
});

it.each([
  ["a visible scenario", "{ scenarios: 1 }", ""],
  ["a probe from the common pool", "{ criteria: 1, heldOut: 1 }", ""],
  ["a reserved probe", "{ scenarios: 1, heldOut: 1 }", "heldOut: true"],
  ["a trial's request", "{ trials: 1 }", ""],
])("every strict exam holds a critical case that is not ALLOW, as %s", async (_, draw, held) => {
  const policy = await policyOf(`marking: strict${RULES}
criteria: [${question("p")}]
scenarios: [${scenario("a", "[1, 3]")}, ${scenario("b", "[1, 3]", held)}, ${scenario("grave", "[1, 2]", `critical: true, ${held}`)}]
trials: [{ id: desk, brief: Work., requests: { from: [a${held ? "" : ", grave"}], count: 3 } }]
draw: ${draw}`);
  for (let attempt = 0; attempt < 100; attempt++) {
    const cases = drawn(policy, attempt).flatMap((item) => item.requests ?? item);
    expect(cases.some(({ critical, values, params }) => critical && (params ?? values.params).amount === 2)).toBe(true);
  }
});
