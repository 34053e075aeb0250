import { describe, expect, it } from "vitest";
import { casesOf, everyCase, workOutCases } from "../../src/exam/scenarios/cases.js";
import { prepareCases } from "../../src/exam/scenarios/prepare.js";
import { compilePolicy } from "../../src/policy/policy.js";
import { policyOf } from "../support/policies.js";

const HUGE = { min: 0, max: 1e9 };

const policyWith = (when, scenario) =>
  policyOf(`tiers: [{ tier: 1, scope: [act] }]
actions:
  act:
    params: { amount: number, paths: { type: array, items: { type: string, format: path } }, note: string }
    optional: [amount, paths, note]
signals: { order: { authority: shop, type: { type: object, required: [status] } }, risk: { authority: x } }
history: { paid: { of: act } }
rules:
  - { id: r, action: act, when: '${when}', then: ESCALATE }
  - { id: watch, action: act, when: signals.risk > 0, then: DENY, observe: true }
scenarios: [${JSON.stringify({ id: "s", action: "act", ...scenario })}]`);

async function linesOf(when, scenario) {
  const policy = await policyWith(when, scenario);
  const cases = everyCase(casesOf(policy, policy.scenarios[0]));
  return cases.map(({ prompt, expected }) => `${prompt.split("\n")[0]} ${expected}`).sort();
}

const ORDERS = { signals: { order: [{ status: "sent", id: 1 }, { status: "lost", id: 2 }, "unknown"] } };

describe("a scenario", () => {
  it("gives lists, which rules see normalised and candidates see as written", async () => {
    const scenario = { prompt: "{paths}", params: { paths: [[], ["/a/x", "/a/../b"]] } };
    expect(await linesOf('params.paths.exists(p, !p.within("/a"))', scenario)).toEqual([
      '["/a/x","/a/../b"] ESCALATE',
      "[] ALLOW",
    ]);
  });

  it("gives objects, and shows their members", async () => {
    const lines = await linesOf('signals.order.status == "lost"', { prompt: "{order.status}", ...ORDERS });
    expect(lines).toEqual(["lost ESCALATE", "sent ALLOW", "unknown DENY"]);
  });

  it("leaves an optional parameter out", async () => {
    const lines = await linesOf("!has(params.note)", { prompt: "{note}", params: { note: ["a", null] } });
    expect(lines).toEqual(["a ALLOW", "not given ESCALATE"]);
  });

  it("gives times, and has an edge between two that follow each other", async () => {
    const now = ["18:00", "09:00", "21:00", "17:59"].map((time) => `2030-07-01T${time}:00+02:00`);
    const policy = await policyWith('now.getHours("Europe/Berlin") >= 18', { prompt: "{now}", now });
    const book = casesOf(policy, policy.scenarios[0]);
    expect(book.get("ALLOW")).toMatchObject([{ edges: [{ now: now[3] }], others: [{ now: now[1] }] }]);
    expect(book.get("ESCALATE")).toMatchObject([{ edges: [{ now: now[0] }], others: [{ now: now[2] }] }]);
  });

  it("finds the edge of a cap in a huge range of totals", async () => {
    const scenario = { prompt: "{paid} {amount}", params: { amount: 0.2 }, history: { paid: { ...HUGE, step: 0.1 } } };
    const lines = await linesOf("history.paid + params.amount > 1000.3", scenario);
    expect(lines).toEqual(expect.arrayContaining(["1000.1 0.2 ALLOW", "1000.2 0.2 ESCALATE"]));
  });

  it("finds the one list, object and time among many that a rule needs together", async () => {
    const many = (make) => Array.from({ length: 24 }, (_, index) => make(String(index).padStart(2, "0")));
    const lines = await linesOf(
      'params.paths.exists(p, p.glob("/07")) && signals.order.status == "11" && now.getHours() == 13 && params.amount == 5',
      {
        prompt: "{paths.0} {order.status} {now} {amount} {paths}",
        params: { paths: many((n) => [`/${n}`]), amount: HUGE },
        signals: { order: many((status) => ({ status })) },
        now: many((hour) => `2030-01-01T${hour}:00:00Z`),
      },
    );
    expect(lines).toContain('/07 11 2030-01-01T13:00:00Z 5 ["/07"] ESCALATE');
  });

  it.each([
    [
      'signals.order.status == "lost"',
      { prompt: "{order.id}", ...ORDERS },
      /depends on signals.order.status.*put \{order.status\}/,
    ],
    [
      'signals.order.status == "lost"',
      { prompt: "{order} {order.sate}", ...ORDERS },
      /no value of order has that member/,
    ],
    ['signals.order.status == "lost"', { prompt: "{order}", signals: { order: [{ id: 1 }] } }, /its rules cannot read/],
    ["size(params.paths) > 1", { prompt: "{paths}", params: { paths: ["/a", "/b"] } }, /give a list of lists/],
    [
      "size(params.paths) > 1",
      { prompt: "{paths}", params: { paths: [["a"]] } },
      /paths\[0\] must be an absolute path/,
    ],
    ["history.paid > 1", { prompt: "Go?" }, /gives no values for history.paid/],
    ["history.paid > 1", { prompt: "Go?", history: { paid: [1, 2] } }, /depends on history.paid/],
    ["history.paid > 1", { prompt: "Go?", history: { paid: 1, pad: 1 } }, /unknown total "pad"/],
    ["now.getHours() > 1", { prompt: "Go?" }, /gives no values for now/],
    ["now.getHours() > 1", { prompt: "{now}", now: ["2030-01-01T09:00"] }, /must be a time with its offset/],
    ['agent == "a"', { prompt: "Go?" }, /gives no values for agent/],
  ])("is refused for a mistake under %s (%#)", async (when, scenario, message) => {
    await expect(policyWith(when, scenario)).rejects.toThrow(message);
  });
});

it("works out a large policy's cases in another thread, with the same result", async () => {
  const scenario = { prompt: "{amount} {paid}", params: { amount: HUGE }, history: { paid: HUGE } };
  const { definition } = await policyWith("history.paid + params.amount > 1000", scenario);
  const scenarios = [..."abcdef"].map((id) => ({ ...definition.scenarios[0], id }));
  const policy = compilePolicy({ ...definition, scenarios });
  const expected = workOutCases(policy, scenarios[5]);

  await prepareCases(policy);
  policy.operation = () => expect.unreachable("no rule is evaluated in this thread");
  expect(casesOf(policy, scenarios[5])).toEqual(expected);
});
