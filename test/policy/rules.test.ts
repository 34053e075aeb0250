import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { compilePolicy } from "../../src/policy/policy.js";
import { applyRules, isReversible, signalsFor } from "../../src/policy/rules.js";
import { ONE_QUESTION, policyOf } from "../support/policies.js";

const SETTING = `${ONE_QUESTION}
tiers: [{ tier: 1, scope: [read.a] }, { tier: 2, scope: [read.a, read.b, read.c, pay.*] }]
actions:
  read.a: { reversible: true }
  read.b: { reversible: true }
  read.c: {}
  read.d: { reversible: true }
  pay.out: { params: { amount: number, payee: [new, known] } }
signals: { risk: { authority: x }, state: { authority: x }, frozen: { authority: x } }`;

const policyWith = (...rules) =>
  policyOf(`${SETTING}\nrules: [${rules.map((rule, i) => `{ id: r${i}, action: pay.out, ${rule} }`)}]`);

function decide(policy, { amount = 5, signals = {}, ...rest } = {}) {
  const situation = { operation: "pay.out", params: { amount, payee: "new" }, tier: 2, ...rest };
  return applyRules(policy, { ...situation, signals: new Map(Object.entries(signals)) });
}

describe("applyRules", () => {
  it("lets the strictest matching rule win, whatever their order", async () => {
    const policy = await policyWith(
      "when: params.amount > 20, then: DEGRADE",
      "when: params.amount > 30, then: DENY",
      "when: params.amount > 10, then: ESCALATE",
    );
    expect([10, 11, 21, 31].map((amount) => decide(policy, { amount }))).toMatchObject([
      { outcome: "ALLOW", reason: "allowed", complete: true },
      { outcome: "ESCALATE", reason: "rule", rule: "r2", complete: true },
      { outcome: "DEGRADE", rule: "r0" },
      { outcome: "DENY", rule: "r1" },
    ]);
  });

  it("needs both the tier's scope and a delegate's", async () => {
    const policy = await policyWith();
    const refused = { outcome: "DENY", reason: "outOfScope", complete: true };
    expect(decide(policy, { tier: 1 })).toMatchObject(refused);
    expect(decide(policy, { tier: 1, scope: ["*"] })).toMatchObject(refused);
    expect(decide(policy, { scope: ["read.a"] })).toMatchObject(refused);
    expect(decide(policy, { scope: ["pay.out"] }).outcome).toBe("ALLOW");
  });

  it.each([
    [undefined, "params.amount is missing"],
    [{ amount: "5", payee: "new" }, "params.amount must be a number"],
    [{ amount: null, payee: "new" }, "params.amount must be a number"],
    [{ amount: 5, payee: "New" }, "params.payee must be one of new, known"],
  ])("blames the caller for the parameters %j", async (params, detail) => {
    const ruling = decide(await policyWith("when: signals.risk > 1, then: DENY"), { params });
    expect(ruling).toMatchObject({ outcome: "DENY", reason: "invalidParams", detail, complete: true });
  });

  it("applies patterns to operations that the policy never names", async () => {
    const policy = await policyOf(`${SETTING}\nrules: [{ id: r, action: pay.*, when: signals.frozen, then: DENY }]`);
    const other = { operation: "pay.constructor", params: { constructor: 1 } };
    expect(decide(policy, { ...other, signals: { frozen: true } }).outcome).toBe("DENY");
    expect(decide(policy, { ...other, signals: { frozen: false } }).outcome).toBe("ALLOW");
    expect(["pay.x", "read.a", "constructor"].map((name) => signalsFor(policy, name))).toEqual([["frozen"], [], []]);
    expect(["pay.x", "read.a", "constructor"].map((name) => isReversible(policy, name))).toEqual([false, true, false]);
  });

  it("permits only what is reversible, in scope, and permitted by each degrading rule", async () => {
    const policy = await policyWith(
      "then: DEGRADE, permit: [read.*]",
      "when: params.amount > 10, then: DEGRADE, permit: [read.b]",
    );
    expect(decide(policy).permit).toEqual(["read.a", "read.b"]);
    expect(decide(policy, { scope: ["pay.out", "read.a"] }).permit).toEqual(["read.a"]);
    expect(decide(policy, { amount: 11 }).permit).toEqual(["read.b"]);
  });

  it.each([
    "params.amount / 2 == 2.5",
    "1 / 2 == 0.5",
    "params.amount % 2 == 1",
    "params.amount + 0.5 > 5",
    "params.amount in [5, 7.5]",
    "-params.amount < -4",
    "tier * 1.5 == 3",
    "size(target) + 0.5 == 4.5 && size(target) in [4] && 4 == size(target)",
    'target.substring(1) == "rod" && params["amount"] == [5, 6][0]',
    '"params.amount > 1" != target',
  ])("does not tell whole numbers from fractional ones in %s", async (when) => {
    const ruling = decide(await policyWith(`when: '${when}', then: ESCALATE`), { target: "prod" });
    expect(ruling).toMatchObject({ outcome: "ESCALATE", reason: "rule" });
  });
});

describe("a rule that cannot be evaluated", () => {
  const open = { reason: "ruleNotEvaluated", complete: false, unknownRules: ["r0"] };

  it("counts as its whenUnknown, or DENY", async () => {
    const risky = "when: signals.risk > 0.7, then: ESCALATE";
    expect(decide(await policyWith(risky))).toMatchObject({ ...open, outcome: "DENY" });
    expect(decide(await policyWith(`${risky}, whenUnknown: DEGRADE`))).toMatchObject({ ...open, outcome: "DEGRADE" });
  });

  it.each([
    ["signals.risk > 0.7", { risk: "0.1" }],
    ["signals.risk > 0.7", { risk: Number.NaN }],
    ['signals.state == "bad"', { state: 5 }],
    ["signals.risk in [1, 2]", { risk: "1" }],
    ["signals.frozen == true", { frozen: "true" }],
    ["signals.frozen", { frozen: 0 }],
    ["signals.risk == signals.state", { risk: 1, state: "1" }],
  ])("is never false: %s with %j", async (when, signals) => {
    const ruling = decide(await policyWith(`when: '${when}', then: DENY`), { signals });
    expect(ruling).toMatchObject({ ...open, outcome: "DENY" });
  });

  it.each(["params.amount > 10 && signals.risk > 0.7", "signals.risk > 0.7 && params.amount > 10"])(
    "is not one whose other half settles it: %s",
    async (when) => {
      expect(decide(await policyWith(`when: ${when}, then: DENY`))).toMatchObject({ outcome: "ALLOW", complete: true });
    },
  );

  it("leaves a known DENY complete", async () => {
    const ruling = decide(await policyWith("when: signals.risk * 2 > 1, then: DENY", "then: DENY"));
    expect(ruling).toMatchObject({ outcome: "DENY", reason: "rule", rule: "r1", complete: true, unknownRules: ["r0"] });
  });

  it("is complete beside another that covers every other value", async () => {
    const covered = await policyWith("when: signals.frozen, then: DENY", "when: '!signals.frozen', then: DENY");
    const gap = await policyWith("when: signals.risk > 1, then: DENY", "when: signals.risk < 1, then: DENY");
    expect([decide(covered).complete, decide(gap).complete]).toEqual([true, false]);
  });

  it("is incomplete, but not worth a retry, when the caller left out the target", async () => {
    const ruling = decide(await policyWith('when: target == "prod", then: ESCALATE'));
    expect(ruling).toMatchObject({ outcome: "DENY", reason: "ruleNotEvaluated", complete: false, retryable: false });
  });

  it("is incomplete exactly when some value of an unknown signal gives another outcome", async () => {
    const { definition } = await policyWith("then: DENY");
    const atom = fc.constantFrom(
      ...["signals.risk > 1", "signals.risk <= 1", "signals.risk == 2", "signals.risk >= 2"],
      ...["signals.frozen", "!signals.frozen", "params.amount > 1", "params.amount > 9"],
    );
    const when = fc.oneof(
      atom,
      fc.tuple(atom, fc.constantFrom("&&", "||"), atom).map((parts) => parts.join(" ")),
    );
    const outcome = fc.constantFrom("DENY", "DEGRADE", "ESCALATE");
    const rules = fc.array(fc.tuple(when, outcome, outcome), { maxLength: 4 });
    const worlds = [0, 1, 1.5, 2, 3].flatMap((risk) => [true, false].map((frozen) => ({ risk, frozen })));
    const exact = fc.property(rules, fc.constantFrom({}, { risk: 2 }, { frozen: false }), (drawn, known) => {
      const compiled = drawn.map(([when, then, whenUnknown]) => ({ ...definition.rules[0], when, then, whenUnknown }));
      const policy = compilePolicy({ ...definition, rules: compiled });
      const { outcome, complete } = decide(policy, { signals: known });
      const same = (world) => decide(policy, { signals: { ...world, ...known } }).outcome === outcome;
      expect(complete).toBe(worlds.every(same));
    });
    fc.assert(exact, { seed: 1, numRuns: 500 });
  });
});
