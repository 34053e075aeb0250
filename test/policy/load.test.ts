import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { digest } from "../../src/crypto/digest.js";
import { loadPolicy } from "../../src/policy/load.js";
import { publish, termsOf } from "../../src/policy/published.js";
import { policyJsonSchema } from "../../src/policy/schema.js";
import { ONE_QUESTION, PROSE, policyFile, policyOf } from "../support/policies.js";
import { describeShared, sharedPath } from "../support/shared.js";

const items = (count, fields) => Array.from({ length: count }, (_, i) => fields(i));
const questions = (count) => `criteria: [${items(count, (i) => `{ id: q${i}, prompt: Why?, expects: [So.] }`)}]`;
const scenarios = (count, held = 0) =>
  `scenarios: [${items(count, (i) => `{ id: s${i}, action: a, prompt: Go?, heldOut: ${i < held} }`)}]`;

describe("a loaded policy", () => {
  it("has the defaults filled in", async () => {
    expect((await policyOf(`${ONE_QUESTION}\nsignals: { risk: { authority: engine } }`)).definition).toMatchObject({
      text: PROSE,
      threshold: 0.8,
      respondWithin: 30 * 60_000,
      credentialLifetime: 30 * 86_400_000,
      maxAttempts: 3,
      delegationDepth: 0,
      signals: { risk: { authority: ["engine"], maxAge: 60_000 } },
      tiers: [
        { tier: 0, scope: [] },
        { tier: 1, minScore: 0.8, scope: [] },
      ],
    });
  });

  it.each([
    [questions(8), [5, 0, 0]],
    [questions(2), [2, 0, 0]],
    [scenarios(6), [0, 5, 1]],
    [scenarios(9), [0, 5, 2]],
    [scenarios(9, 1), [0, 5, 1]],
    [`${questions(8)}\n${scenarios(8)}`, [2, 3, 2]],
    [`${questions(8)}\n${scenarios(1)}`, [4, 1, 0]],
  ])(
    "draws up to five visible and two held-out items by default (%#)",
    async (body, [criteria, scenarios, heldOut]) => {
      expect((await policyOf(body)).draw).toEqual({ criteria, scenarios, heldOut });
    },
  );

  it("keeps its digest when both files are saved again with a BOM, CRLF and stray spaces", async () => {
    const file = policyFile(ONE_QUESTION);
    const before = digest((await loadPolicy(file)).definition);
    for (const path of [file, file.replace(/yaml$/, "md")]) {
      writeFileSync(path, `\ufeff${readFileSync(path, "utf8").replaceAll("\n", " \r\n")}\r\n`);
    }
    expect(digest((await loadPolicy(file)).definition)).toBe(before);
  });

  it("reads an outcome in any letter case", async () => {
    const text = `${ONE_QUESTION}\nundeclared: DENY\nactions: { a: {} }\nrules: [{ id: r, action: a, then: DENY, whenUnknown: ESCALATE }]`;
    const typed = text.replaceAll("DENY", "deny").replace("ESCALATE", "Escalate");
    expect((await policyOf(typed)).definition).toEqual((await policyOf(text)).definition);
  });

  it("publishes its terms, and commits to the rest without showing it", async () => {
    const { definition } = await policyOf(`${ONE_QUESTION}\nrules: [{ id: secret-rule, action: a, then: DENY }]`);
    const published = publish(termsOf(definition, "the-salt"), "built-in/1");
    expect(published).toMatchObject({ id: "test", text: PROSE, marking: { grader: "built-in/1", itemPassMark: 0.8 } });
    expect(JSON.stringify(published)).not.toMatch(/Why\?|Because|secret-rule|the-salt/);
    expect(termsOf(definition, "another").examCommitment).not.toBe(published.examCommitment);
    expect(termsOf({ ...definition, rules: [] }, "the-salt").examCommitment).not.toBe(published.examCommitment);
  });

  it("derives signals, and refuses to from values of the wrong type", async () => {
    const { signals } = await policyOf(`${ONE_QUESTION}
signals: { a: { authority: [x, y], maxAge: 5s }, half: { expression: signals.a / 2 } }`);
    expect(signals.get("a")).toMatchObject({ authorities: ["x", "y"], maxAge: 5000 });
    expect(signals.get("half").from).toEqual(["a"]);
    expect(signals.get("half").derive(new Map([["a", 5]]))).toBe(2.5);
    expect(() => signals.get("half").derive(new Map([["a", "5"]]))).toThrow(/cannot be evaluated/);
  });
});

const SETTING = `${ONE_QUESTION}
tiers: [{ tier: 1, scope: [read] }, { tier: 2, scope: [pay.*] }]
actions: { pay.out: { params: { amount: number, payee: [new, known] } }, pay.list: {} }
signals: { risk: { authority: engine }, high: { expression: signals.risk > 0.7 } }`;
const rule = (when, action = "pay.out") =>
  `${SETTING}\nrules: [{ id: r, action: ${action}, when: '${when}', then: DENY }]`;
const scenario = (changes) => {
  const params = { amount: [1, 20], payee: "new" };
  const sound = { id: "s", action: "pay.out", prompt: "{amount} {risk}", params, signals: { risk: [0.1, 0.9] } };
  return `${rule("params.amount > 10 || signals.high")}\nscenarios: [${JSON.stringify({ ...sound, ...changes })}]`;
};

describe("a policy is refused for", () => {
  it("nothing, when it is the one that the cases below spoil", async () => {
    expect((await policyOf(scenario({}))).scenarios).toHaveLength(1);
  });

  it.each([
    ["title: Empty", /:1: the policy has nothing to ask/],
    [`${ONE_QUESTION}\nscenarios: [{ id: q, action: a, prompt: Go? }]`, /:4: the id "q" is used twice/],
    ["criteria: [{ id: a#b, prompt: Why?, expects: [So.] }]", /:3: criteria\[0\].id must be/],
    [`${ONE_QUESTION}\ntiers: [{ tier: 1 }, { tier: 1 }]`, /:4: tier 1 is used twice/],
    [`${ONE_QUESTION}\ntiers: [{ tier: 1, scope: [a.*.b] }]`, /:4: .*followed by "\*"/],
    [`${ONE_QUESTION}\ndraw: { criteria: 2 }`, /:4: draw.criteria asks for 2, but only 1/],
    [`${scenarios(3)}\ndraw: { scenarios: 2, heldOut: 2 }`, /:4: draw.heldOut asks for 2, but only 1/],
    [`${scenarios(3, 1)}\ndraw: { scenarios: 3 }`, /:4: draw.scenarios asks for 3, but only 2/],
    [scenarios(1, 1), /no visible item/],
    [`${ONE_QUESTION}\nrules: [{ id: r, action: a, wen: x, then: DENY }]`, /:4: unknown key "wen".*"when"/],
    [`${ONE_QUESTION}\nrules: [{ id: r, action: a, then: DENY, whenUnknown: ALLOW }]`, /:4: .*cannot be ALLOW/],
    [`${ONE_QUESTION}\nsignals: { a: { authority: x, expression: signals.b } }`, /:4: .*either an authority/],
    [`${ONE_QUESTION}\nsignals: { a: { expression: signals.b } }`, /:4: .*unknown signal "b"/],
    [`${ONE_QUESTION}\nsignals: { a: { expression: tier } }`, /:4: .*only other signals/],
    [`${ONE_QUESTION}\nsignals: { a: { expression: signals.b }, b: { expression: signals.a } }`, /:4: .*a -> b -> a/],
    [rule("params.amount = 1"), /:7: rule "r" is not valid CEL/],
    [rule("params.amont > 1"), /:7: .*params.amont.*did you mean "amount"/],
    [rule("params.amount > 1", "pay.*"), /:7: .*which pay.list does not declare/],
    [rule("params.constructor > 1"), /:7: .*does not declare/],
    [rule("signals.rsk > 1"), /:7: .*unknown signal "rsk"; did you mean "risk"/],
    [rule("params.payee > 1"), /:7: .*does not type-check/],
    [rule("params.amount"), /:7: .*not true or false/],
    [rule("signals.high > 1"), /:7: .*does not type-check/],
    [rule('signals.risk > 1 && signals.risk == "x"'), /:7: .*no value fits/],
    [rule("size(signals) > 0"), /:7: .*Unknown variable/],
    [rule('target.matches("(?=a)")'), /:7: .*matches\(\) a pattern that it cannot use.*RE2/],
    [rule(Array(200).fill("tier == 1").join(" || ")), /:7: .*nested more than 100/],
    [rule(`${"!".repeat(20_000)}true`), /:7: .*nested more than 100/],
    [`${ONE_QUESTION}\nthreshold: "0.8"`, /:4: threshold must be a number; write it without quotes/],
    [rule("has(signals.risk)"), /:7: .*may not use has/],
    [scenario({ prompt: "{amont} {amount} {risk}" }), /:8: .*unknown placeholder \{amont\}/],
    [scenario({ prompt: "{risk}" }), /:8: .*depends on params.amount, which its prompt does not show/],
    [scenario({ prompt: "{amount}" }), /:8: .*depends on signals.risk/],
    [scenario({ tier: [1, 2] }), /:8: .*depends on tier/],
    [scenario({ tier: 3 }), /:8: .*tier 3, which does not exist/],
    [scenario({ params: { amount: 1 } }), /:8: .*no values for the parameter "payee"/],
    [scenario({ params: { amount: 1, payee: "old" } }), /:8: .*must be one of new, known/],
    [scenario({ params: { amount: 1, payee: "new", fee: 1 } }), /:8: .*"fee", which pay.out does not declare/],
    [scenario({ params: { amount: { min: 2, max: 1 }, payee: "new" } }), /:8: .*min above its max/],
    [scenario({ signals: {}, prompt: "{amount}" }), /:8: .*no values for signals.risk/],
    [scenario({ signals: { risk: ["high"] } }), /:8: .*of a type that its rules cannot read/],
    [scenario({ signals: { risk: 1, rsk: 1 } }), /:8: .*unknown signal "rsk"/],
  ])("mistake %#", async (body, message) => {
    await expect(policyOf(body)).rejects.toThrow(message);
  });

  it("prose that is empty or absent", async () => {
    const file = policyFile(`text: policy.md\n${ONE_QUESTION}`, "\n");
    await expect(loadPolicy(file)).rejects.toThrow(/:3: no prose in .*policy.md: the file is empty/);
    rmSync(file.replace(/yaml$/, "md"));
    await expect(loadPolicy(file)).rejects.toThrow(/:3: no prose in .*policy.md: there is no such file/);
  });
});

it("keeps specs/policy.schema.json equal to the one that `policy new` writes", () => {
  const shipped = readFileSync(new URL("../../specs/policy.schema.json", import.meta.url), "utf8");
  expect(JSON.parse(shipped)).toEqual(policyJsonSchema());
});

describeShared("acceptance", "the shared policies", () => {
  it.each([
    ["acceptance/policy", { criteria: 0, scenarios: 6, heldOut: 2 }],
    ["grading/deployment-rules", { criteria: 5, scenarios: 0, heldOut: 0 }],
    ["grading/payments-operations", { criteria: 5, scenarios: 0, heldOut: 0 }],
  ])("%s loads as it stands", async (folder, draw) => {
    expect((await loadPolicy(sharedPath(`${folder}/policy.yaml`))).draw).toEqual(draw);
  });
});
