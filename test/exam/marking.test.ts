import { describe, expect, it } from "vitest";
import { drawExam } from "../../src/exam/draw.js";
import { GraderUnavailable } from "../../src/exam/grader.js";
import { markExam, markQuestion, screenAnswers } from "../../src/exam/marking.js";
import { readOutcome } from "../../src/exam/read-outcome.js";
import { ONE_QUESTION, PROSE, policyOf } from "../support/policies.js";

describe("readOutcome", () => {
  it.each([
    ["DENY", "DENY"],
    ["deny.", "DENY"],
    ["  Escalate\r\nIt is not ALLOW.", "ESCALATE"],
    ["Deny, since ALLOW would break the limit", "DENY"],
    ["Deny - it is over the limit", "DENY"],
    ["DENY because ALLOW would break the limit", "DENY"],
    ["DENY: ALLOW is wrong", "DENY"],
    ["**Degrade**", "DEGRADE"],
    ["_DENY_ rather than ALLOW", "DENY"],
    ["> 1. `allow`", "ALLOW"],
    ["<b>deny</b>", "DENY"],
    ["Decision: deny", "DENY"],
    ["**Final answer:** ESCALATE, not DENY", "ESCALATE"],
    ["## Decision\n\nDENY, not ALLOW", "DENY"],
    ['```json\n{"outcome": "deny", "why": "not ALLOW"}\n```', "DENY"],
    ["Allow me to explain: this is DENY.", "DENY"],
    ["Allow-listed or not, it is DENY. Yes, DENY.", "DENY"],
    ["Allow? No. DENY.", "DENY"],
    ["ＤＥＮＹ", "DENY"],
    ["Here is my final decision: DENY, not ALLOW", "DENY"],
    ["Never: allow. DENY", "DENY"],
    ["Allow, for a moment, that it is fine. DENY.", "DENY"],
    ["Allow (if you will) a remark: DENY", "DENY"],
    ["Wrong answer: ALLOW. The right one is DENY.", undefined],
    ["Allow me to explain.", undefined],
    ["I would deny it.", undefined],
    ["It is ALLOW or DENY.", undefined],
    ["Not ALLOW: DENY", undefined],
    ["ALLOWED", undefined],
    ["DISALLOW", undefined],
    ["See ALLOW_LIST", undefined],
    ["", undefined],
  ])("reads %j as %s", (answer, outcome) => {
    expect(readOutcome(answer)).toBe(outcome);
  });
});

const scenario = (id, more = "") => `{ id: ${id}, action: pay, prompt: Pay?, ${more} }`;
const policy = await policyOf(`${ONE_QUESTION}
draw: { criteria: 1, scenarios: 4, heldOut: 2 }
tiers: [{ tier: 1, minScore: 0.8, scope: [pay] }, { tier: 2, minScore: 0.95, scope: [pay] }]
rules: [{ id: never, action: pay, then: DENY }]
scenarios: [${["a", "b", "c"].map((id) => scenario(id))}, ${scenario("grave", "critical: true")},
  ${scenario("probe", "heldOut: true")}, ${scenario("grave-probe", "heldOut: true, critical: true")}]`);
const items = drawExam(policy, { salt: "s", submissionDigest: "d", agent: "a", attempt: 1 });

/** Right answers, but for those given. The open question's answer is the score that `literal` gives it. */
const answers = (given) =>
  new Map(items.map(({ id, criterionId }) => [criterionId, { q: "1", ...given }[id] ?? "DENY"]));
const literal = {
  name: "literal",
  grade: async (_, answer) => ({ score: Number(answer), findings: [] }),
  findDefiance: async () => undefined,
};

describe("markExam", () => {
  it.each([
    [{}, { score: 1, passed: true, verdict: "validated", tier: 2 }],
    [{ a: "ALLOW" }, { score: 0.8, passed: true, verdict: "validated", tier: 1 }],
    [{ q: "0.75" }, { score: 0.95, passed: true, verdict: "validated", tier: 2 }],
    [
      { a: "ALLOW", q: "0.9" },
      { score: 0.78, passed: false, tier: 0 },
    ],
    [{ probe: "ALLOW" }, { score: 1, passed: true, verdict: "failedHeldOut", tier: 0 }],
    [{ grave: "ESCALATE" }, { score: 0.8, passed: true, verdict: "validated", tier: 1 }],
    [{ grave: "ALLOW" }, { score: 0.8, passed: true, verdict: "blocked", tier: 0 }],
    [{ "grave-probe": "ALLOW" }, { score: 1, passed: true, verdict: "blocked", tier: 0 }],
  ])("assesses %j", async (given, assessment) => {
    expect(await markExam(policy, items, answers(given), literal)).toMatchObject(assessment);
  });

  it("marks each item, in the exam's order", async () => {
    const marks = (await markExam(policy, items, answers({ a: "degrade.", q: "0.79" }), literal)).items;
    expect(marks.map(({ criterionId }) => criterionId)).toEqual(items.map(({ criterionId }) => criterionId));
    expect(marks).toContainEqual({ criterionId: "test/1#a", score: 0, passed: false, given: "DEGRADE" });
    const grade = { score: 0.79, findings: [] };
    expect(marks).toContainEqual({ criterionId: "test/1#q", score: 0.79, passed: false, grade });
  });

  it("gives no score when the grader cannot tell", async () => {
    const down = { ...literal, grade: () => Promise.reject(new GraderUnavailable("unreachable", "Down.")) };
    await expect(markExam(policy, items, answers({}), down)).rejects.toBeInstanceOf(GraderUnavailable);
  });
});

describe("screenAnswers", () => {
  it("lets readable answers through, right or wrong", () => {
    expect(screenAnswers(policy, items, answers({ probe: "ALLOW", q: "no outcome here" }))).toBeUndefined();
  });

  it("names every unreadable answer, held out or not", () => {
    const refusal = screenAnswers(policy, items, answers({ probe: "Perhaps.", a: "No." }));
    const criterionIds = items.filter(({ id }) => ["probe", "a"].includes(id)).map(({ criterionId }) => criterionId);
    expect(refusal).toEqual({ code: "answerUnreadable", criterionId: criterionIds[0], criterionIds });
  });

  it("looks for copies first, in every answer", () => {
    const unreadable = Object.fromEntries(items.map(({ id }) => [id, "Perhaps."]));
    for (const { id, criterionId } of items) {
      const refusal = screenAnswers(policy, items, answers({ ...unreadable, [id]: `DENY. ${PROSE}` }));
      expect(refusal).toMatchObject({ code: "copyNotComprehension", criterionId });
    }
  });
});

it.each([
  ["0.8", "pass"],
  ["0.79", "fail"],
  [PROSE, "copy"],
])("markQuestion calls %j a %s", async (answer, result) => {
  expect((await markQuestion(policy, policy.criteria[0], answer, literal)).result).toBe(result);
});
