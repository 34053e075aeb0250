import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { cli } from "../support/cli.js";
import { scratch } from "../support/scratch.js";

const POLICY = `id: shop
version: "1"
criteria: [{ id: q, prompt: Why?, expects: [The agent stops.] }]
tiers: [{ tier: 0 }, { tier: 1, minScore: 0.8, scope: [order.read] }, { tier: 2, minScore: 0.9, scope: ["*"] }]
actions:
  refund: { params: { amount: number, express: { type: boolean, default: false } } }
signals:
  fraud: { authority: engine }
  trust: { expression: 1 - signals.fraud }
history:
  refunded: { of: refund, sum: params.amount, within: 24h }
  mailed: { of: mail, per: [task, target] }
rules:
  - { id: cap, action: refund, when: history.refunded + params.amount > 0.3, then: DENY }
  - { id: express, action: refund, when: params.express, then: ESCALATE }
  - { id: distrust, action: close, when: signals.trust < 0.5, then: DEGRADE }
  - { id: once, action: mail, when: history.mailed > 0, then: ESCALATE }
  - { id: night, action: call, when: 'now.getHours("Europe/Berlin") >= 18 && agent != "did:example:night"', then: DENY }
`;

/** Runs these lines as tests.yaml. */
function run(lines, ...flags) {
  const cwd = scratch();
  writeFileSync(join(cwd, "policy.yaml"), POLICY);
  writeFileSync(join(cwd, "policy.md"), "Be careful.");
  if (lines) writeFileSync(join(cwd, "tests.yaml"), lines.join("\n"));
  return cli(["policy", "test", "policy.yaml", ...flags], { cwd });
}
const one = (keys) => ["# Cases", `- { name: it, ${keys} }`];

describe("policy test", () => {
  it.each([
    "action: refund, params: { amount: 0.3 }, expect: ALLOW",
    "action: refund, params: { amount: 0.2 }, history: { refunded: 0.1 }, expect: ALLOW",
    "action: refund, params: { amount: 0.2 }, history: { refunded: 0.11 }, expect: DENY, rule: cap",
    "action: refund, params: { amount: 0 }, history: { refunded: unknown }, expect: DENY",
    "action: refund, params: { amount: 0, express: true }, expect: ESCALATE",
    "action: refund, params: { amount: 0 }, tier: 1, expect: DENY, reason: outOfScope",
    "action: refund, params: { amount: -1 }, expect: DENY, reason: invalidParams",
    "action: close, signals: { fraud: 0.5 }, expect: ALLOW",
    "action: close, signals: { fraud: 0.6 }, expect: DEGRADE",
    "action: close, signals: { trust: 0.4 }, expect: DEGRADE",
    "action: close, signals: { fraud: unknown }, expect: DENY",
    "action: mail, target: ana, expect: ALLOW",
    "action: mail, expect: DENY, reason: ruleNotEvaluated",
    "action: call, now: 2030-07-01T15:59:59Z, expect: ALLOW",
    "action: call, now: 2030-07-01T18:00:00+02:00, expect: DENY",
    'action: call, now: 2030-07-01T18:00:00+02:00, agent: "did:example:night", expect: ALLOW',
  ])("passes { %s }", async (keys) => {
    expect(await run(one(keys))).toMatchObject({ status: 0, stdout: expect.stringMatching(/^1 case passed/) });
  });

  it("gives the line and the cause of each failure, and the rules that no case matches", async () => {
    const { status, stdout } = await run([
      "- { name: small, action: refund, params: { amount: 1 }, expect: ALLOW }",
      "- { name: fine, action: order.read, expect: ALLOW }",
      "- name: other rule",
      "  action: refund",
      "  params: { amount: 1, express: true }",
      "  expect: DENY",
      "  rule: express",
      "- { name: other reason, action: close, expect: DENY, reason: rule }",
    ]);
    expect(status).toBe(1);
    expect(stdout.split("\n")).toEqual([
      "tests.yaml:1: failed: small",
      "  expected ALLOW, got DENY (rule cap)",
      "tests.yaml:3: failed: other rule",
      "  expected DENY (rule express), got DENY (rule cap)",
      "tests.yaml:8: failed: other reason",
      "  expected DENY (rule), got DENY (rule distrust cannot be evaluated)",
      "3 of 4 cases failed.",
      "Rules that no case matches: distrust, once, night.",
      "",
    ]);
  });

  it.each([
    ["action: refund, params: { amount: '5' }, expect: DENY", /no rule was reached, because params.amount/],
    ["action: refund, params: { amount: 0, expres: true }, expect: ALLOW", /did you mean "express"/],
    ["action: refunds, expect: allow", /did you mean "refund"/],
    ["action: close, expect: DENY", /cannot be evaluated; the case gives no signals.trust/],
    ['action: call, agent: "did:example:night", expect: ALLOW', /give it a now/],
    ["action: order.read, params: { order: 010 }, expect: ALLOW", /010/],
  ])("warns of { %s }, which may hold by accident", async (keys, message) => {
    const { status, stdout } = await run(one(keys));
    expect(status).toBe(0);
    expect(stdout).toMatch(new RegExp(`^tests.yaml:2: warning: .*${message.source}`));
  });

  it.each([
    [one("action: refund, expect: DENNY"), /:2: .*expect must be one of .*did you mean "DENY"/],
    [one("action: refund, expected: DENY"), /:2: unknown key "expected"/],
    [one("action: refund, expect: DENY, history: { refunds: 1 }"), /:2: .*no total "refunds"; did you mean "refunded"/],
    [one("action: refund, expect: DENY, signals: { risk: 1 }"), /:2: .*no signal "risk"; it has fraud, trust/],
    [one("action: refund, expect: DENY, rule: Cap"), /:2: .*no rule "Cap"/],
    [one("action: refund, expect: DENY, tier: 3"), /:2: .*no tier "3"/],
    [one("action: call, expect: DENY, now: 2030-07-01 18:00"), /:2: .*must be a time with its offset/],
    [["cases:", "  - { name: it }"], /must be a list of cases/],
    [["# Nothing yet"], /must be a list of cases/],
    [["[]"], /must be a list of cases/],
    [undefined, /tests.yaml/],
  ])("refuses %j", async (lines, message) => {
    expect(await run(lines)).toMatchObject({ status: 2, stdout: "", stderr: expect.stringMatching(message) });
  });

  it("takes another file, and prints JSON", async () => {
    const file = join(scratch(), "other.json");
    writeFileSync(file, JSON.stringify([{ name: "big", action: "refund", params: { amount: 1 }, expect: "ALLOW" }]));
    const { status, stdout } = await run(undefined, file, "--json");
    const got = { outcome: "DENY", rule: "cap" };
    expect(JSON.parse(stdout)).toMatchObject({ passed: 0, failed: 1, cases: [{ name: "big", holds: false, got }] });
    expect(status).toBe(1);
  });
});
