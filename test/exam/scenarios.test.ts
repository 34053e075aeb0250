import { describe, expect, it } from "vitest";
import { SeededRandom } from "../../src/exam/random.js";
import { casesOf, everyCase, pickCase } from "../../src/exam/scenarios/cases.js";
import { policyOf } from "../support/policies.js";

const HUGE = { min: 0, max: 1e12 };

/** The cases of one scenario that shows all that it is given. */
async function bookOf(rules, { params = {}, signals = {}, ...rest }) {
  const typeOf = (values) => (Array.isArray(values) ? typeof values[0] : "number");
  const types = Object.fromEntries(Object.entries(params).map(([name, values]) => [name, typeOf(values)]));
  const prompt = Object.keys({ ...params, ...signals, ...rest }).map((name) => `{${name}}`);
  const policy = await policyOf(`tiers: [{ tier: 1, scope: [] }, { tier: 2, scope: [act] }]
actions: { act: { params: ${JSON.stringify(types)} } }
signals: { risk: { authority: x }, percent: { expression: signals.risk * 100 } }
rules: [${Object.entries(rules).map(([then, when]) => `{ id: ${then}, action: act, when: '${when}', then: ${then} }`)}]
scenarios: [${JSON.stringify({ id: "s", action: "act", prompt: prompt.join(" "), params, signals, ...rest })}]`);
  return casesOf(policy, policy.scenarios[0]);
}

function sample(book) {
  const random = new SeededRandom("sample");
  const cases = Array.from({ length: 3000 }, () => pickCase(book, random));
  return (holds) => cases.filter(holds).length / cases.length;
}

const firstLines = (book) => everyCase(book).map(({ prompt, expected }) => `${prompt.split("\n")[0]} ${expected}`);

describe("a scenario's cases", () => {
  const abc = { a: HUGE, b: HUGE, c: HUGE };
  const letters = [..."abcdefgh"];
  const words = Object.fromEntries([..."vwxyz"].map((name) => [name, letters]));

  it.each([
    ["limits far down a huge range", "params.a > 10", "params.a > 12"],
    ["equality", "params.a == 777", "params.a in [5, 123456789]"],
    ["equality of several parameters", "params.a == 1 && params.b == 2 && params.c == 3", "params.a == params.b"],
    ["arithmetic", "params.a * 3 + 1 == 3001", "params.a + params.b == 999999999999"],
    ["a narrow window", "params.a * 2 > 1000 && params.a * 2 < 1010", "params.a / params.b < 0.000001"],
    ["a small corner", "params.a < 9 && params.b < 9 && params.c < 9", "params.a > 1e11"],
    [
      "brackets, exponents and odd text",
      "params.a - (params.b - 7) == 0 && params.b < 1e21",
      '(params.c + 1) * 2 == 20 && ["(😀"].exists(x, x != "😀" && size(x) > 0)',
    ],
    ["round numbers", "params.a % 1000000 == 0 && params.a > 0 && params.a < 1e12", "params.b < 5"],
    [
      "many lists",
      Object.keys(words)
        .map((name) => `params.${name} == "c"`)
        .join(" && "),
      'params.v == "a"',
      words,
    ],
  ])("are balanced over outcomes with %s", async (_, ESCALATE, DENY, params = abc) => {
    const book = await bookOf({ ESCALATE, DENY }, { params });
    const share = sample(book);
    for (const outcome of ["ALLOW", "ESCALATE", "DENY"]) {
      expect(
        share(({ expected }) => expected === outcome),
        outcome,
      ).toBeCloseTo(1 / 3, 1);
    }
    expect(everyCase(book).length).toBeLessThan(1000);
  });

  it("lie on an edge half of the time, and vary for the rest", async () => {
    const book = await bookOf({ DENY: "params.a > 500000" }, { params: { a: { min: 0, max: 1e6, step: 10 } } });
    const share = sample(book);
    expect(share(({ params }) => params.a === 500_000)).toBeCloseTo(0.25, 1);
    expect(share(({ params }) => params.a === 500_010)).toBeCloseTo(0.25, 1);
    expect(new Set(firstLines(book)).size).toBeGreaterThan(100);
  });

  it("vary within a band that is a millionth of the range", async () => {
    const book = await bookOf({ DENY: "params.a > 1000" }, { params: { a: { min: 0, max: 1e9 } } });
    expect(firstLines(book).filter((line) => line.endsWith("ALLOW")).length).toBeGreaterThan(5);
  });

  it("share an outcome equally among its reasons", async () => {
    const book = await bookOf({ DENY: "params.a > 99" }, { params: { a: { min: 1, max: 100 } }, tier: [1, 2] });
    expect(sample(book)(({ reason }) => reason === "rule")).toBeCloseTo(0.25, 1);
  });

  it("step through fractions without binary error, and never pass max", async () => {
    const book = await bookOf({ DENY: "params.a > 0.3" }, { params: { a: { min: -0.1, max: 0.46, step: 0.1 } } });
    const allowed = ["-0.1", "0", "0.1", "0.2", "0.3"].map((value) => `${value} ALLOW`);
    expect(firstLines(book).sort()).toEqual([...allowed, "0.4 DENY"].sort());
  });

  it("show text as it is, even when it looks like a placeholder", async () => {
    const book = await bookOf({ DENY: 'target == "prod"' }, { target: ["prod", "{tier} $&"] });
    expect(firstLines(book)).toEqual(["prod DENY", "{tier} $& ALLOW"]);
  });

  it("take a derived signal directly or through its source, and show an unavailable one as unknown", async () => {
    const rules = { ESCALATE: "signals.percent > 50" };
    const throughSource = await bookOf(rules, { signals: { risk: [0.5, 0.6, "unknown"] } });
    expect(firstLines(throughSource)).toEqual(["0.5 ALLOW", "0.6 ESCALATE", "unknown DENY"]);
    const direct = await bookOf(rules, { signals: { percent: [50, 60, null] } });
    expect(firstLines(direct)).toEqual(["50 ALLOW", "60 ESCALATE", "unknown DENY"]);
  });

  it("find an edge through a derived signal", async () => {
    const book = await bookOf({ DENY: "signals.percent == 70000" }, { signals: { risk: HUGE } });
    expect(firstLines(book)).toContain("700 DENY");
  });
});
