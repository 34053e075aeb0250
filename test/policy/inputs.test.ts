import { describe, expect, it } from "vitest";
import { applyRules } from "../../src/policy/rules.js";
import { ONE_QUESTION, policyOf } from "../support/policies.js";

const SETTING = `${ONE_QUESTION}
tiers: [{ tier: 1, scope: ["*"] }]
actions:
  files.delete: { params: { path: { type: string, format: path, pattern: "^/srv/" } } }
  pay:
    params:
      amount: number
      order: { type: object, required: [id], properties: { id: { type: integer }, code: { type: string, pattern: "^(a+)+$" } } }
    optional: [amount, order]
signals:
  order: { authority: shop, type: { type: object, required: [status], properties: { status: { type: string }, id: { type: number } } } }
history: { paid: { of: pay, when: has(params.order), sum: params.amount } }`;

const withRule = (rule, more = "") =>
  policyOf(`${SETTING}\nrules: [{ id: r, action: pay, then: ESCALATE, ${rule} }]\n${more}`);

function decide(policy, params, { signals = {}, history = {}, operation = "pay" } = {}) {
  const known = { signals: new Map(Object.entries(signals)), history: new Map(Object.entries(history)) };
  return applyRules(policy, { operation, params, tier: 1, ...known });
}

describe("an operation that is not declared", () => {
  it.each(["Files.Delete", "files.delete ", "files. delete", "files.delete.", "files.delete!?", "files.de\u200blete"])(
    "is out of scope when it looks like one that is: %j",
    async (operation) => {
      expect(decide(await policyOf(SETTING), {}, { operation }).reason).toBe("outOfScope");
    },
  );

  it("is otherwise decided like any other, unless the policy says undeclared: DENY", async () => {
    const [open, closed] = [await policyOf(SETTING), await policyOf(`${SETTING}\nundeclared: DENY`)];
    expect(decide(open, {}, { operation: "files.delete2" }).reason).toBe("allowed");
    expect(decide(closed, {}, { operation: "files.delete2" }).reason).toBe("outOfScope");
    expect(decide(closed, {}).reason).toBe("allowed");
  });
});

describe("parameters", () => {
  it.each([
    ["files.delete", { path: "srv/a" }, /^params.path must/],
    ["files.delete", { path: "/srv/../etc" }, /^params.path must match pattern/],
    ["pay", { amount: 1, order: {} }, /^params.order.id is missing/],
    ["pay", { amount: 1, order: { id: 1.5 } }, /^params.order.id must be a whole number/],
    ["pay", { amount: 1, order: { id: 1, code: `${"a".repeat(100)}!` } }, /^params.order.code must match pattern/],
    ["pay", { amount: -1, order: { id: 1 } }, /^params.amount must be a number that is not negative/],
    ["pay", { order: { id: 1 } }, /^params.amount must be a number that is not negative/],
  ])("of %s are refused when they are %j", async (operation, params, detail) => {
    const ruling = decide(await policyOf(SETTING), params, { operation });
    expect(ruling).toMatchObject({ outcome: "DENY", reason: "invalidParams", detail: expect.stringMatching(detail) });
  });

  it("may be negative in an action that a total does not count", async () => {
    expect(decide(await policyOf(SETTING), { amount: -1 }).reason).toBe("allowed");
  });

  it("are refused for a number with two readings, only where a rule or a total reads it", async () => {
    const long = JSON.parse("812345678901234688");
    const policy = await withRule("when: params.order.id == 1");
    expect(decide(policy, { amount: 1, order: { id: long } }).detail).toBe(
      "params.order.id holds a number too large to be read exactly",
    );
    expect(decide(policy, { amount: long, order: { id: 2 } }).detail).toMatch(/^params.amount holds/);
    expect(decide(policy, { amount: 1e18, order: { id: 2 }, unread: long }).reason).toBe("allowed");
  });
});

describe("a typed signal", () => {
  it.each([{ status: 5 }, {}, "delivered", [], { status: "delivered", id: JSON.parse("812345678901234688") }])(
    "is unknown when it is %j",
    async (order) => {
      const policy = await withRule(`when: 'signals.order.status != "delivered" || signals.order.id == 1'`);
      const unknown = { reason: "ruleNotEvaluated", retryable: true, wrongTypeSignals: ["order"] };
      expect(decide(policy, {}, { signals: { order } })).toMatchObject(unknown);
    },
  );

  it("may hold members that its type does not mention", async () => {
    const policy = await withRule(`when: 'signals.order.status != "delivered"'`);
    const order = { status: "delivered", reference: JSON.parse("812345678901234688") };
    expect(decide(policy, {}, { signals: { order } }).reason).toBe("allowed");
  });
});

it("reads a total exactly, and cannot evaluate a rule without it", async () => {
  const policy = await withRule("when: history.paid + params.amount > 0.3");
  expect(decide(policy, { amount: 0.2 }, { history: { paid: "0.1" } }).reason).toBe("allowed");
  expect(decide(policy, { amount: 0.2 }, { history: { paid: "0.10000000000000000001" } }).reason).toBe("rule");
  expect(decide(policy, { amount: 0.2 })).toMatchObject({ reason: "ruleNotEvaluated", retryable: false });
});

it("records an observing rule, which restricts nothing even when it fails", async () => {
  const policy = await withRule("when: params.amount > 1, observe: true");
  expect([decide(policy, { amount: 2 }), decide(policy, {})]).toMatchObject([
    { outcome: "ALLOW", observed: [{ rule: "r", outcome: "ESCALATE", evaluated: true }] },
    { outcome: "ALLOW", complete: true, observed: [{ rule: "r", outcome: "DENY", evaluated: false }] },
  ]);
});

describe("a policy is refused for", () => {
  it.each([
    ["has(signals.order)", /may not use has\(\) on signals.order/],
    ["has(history.paid)", /may not use has\(\) on history.paid/],
    ["history.payd > 1", /unknown total "payd"; did you mean "paid"/],
    ['signals.order.staus == "x"', /signals.order.staus, which its type does not declare; did you mean "status"/],
    ["signals.order.status > 1", /does not type-check/],
    ["now > 1", /does not type-check/],
    ['target.within("srv")', /"srv", which is not absolute/],
  ])("the condition %s", async (when, message) => {
    await expect(withRule(`when: '${when}'`)).rejects.toThrow(message);
  });

  it.each([
    ["type: integer", "type: int", /not a valid JSON Schema: properties.id.type must be one of array, boolean/],
    ['"^(a+)+$"', '"(?=a)"', /parameter "order" of pay has a pattern that RE2 cannot run/],
    ["format: path", "format: path, default: here", /does not allow its own default/],
    ["format: path", '$ref: "https://example.com/x"', /cannot be used/],
    ["format: path", "$async: true", /may not use \$async/],
    ["[amount, order]", "[amont]", /pay has no parameter "amont"; did you mean "amount"/],
    ["sum: params.amount", "sum: params.amont", /total "paid" reads params.amont/],
    ["sum: params.amount", "sum: params.order", /total "paid" does not type-check.*not a number/],
    ["has(params.order)", "signals.order.id > 1", /total "paid" reads signals.order; a total may read only the action/],
    ["of: pay,", "of: pay, per: [params.ordr],", /per params.ordr, which pay does not declare; did you mean "order"/],
  ])("%j written as %j", async (before, after, message) => {
    await expect(policyOf(SETTING.replace(before, () => after))).rejects.toThrow(message);
  });
});
