import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { MAX_ANSWERS } from "../../src/exam/check/exam-warnings.js";
import { checkPolicy } from "../../src/exam/check/index.js";
import { ONE_QUESTION, policyFile } from "../support/policies.js";

const SOUND = `${ONE_QUESTION}
undeclared: DENY
tiers: [{ tier: 0, scope: [sandbox.*] }, { tier: 1, scope: [files.*, pay] }]
actions:
  files.read: { params: { path: { type: string, format: path } } }
  files.readAll: { params: { paths: { type: array, items: { type: string, format: path } } } }
  pay: { params: { amount: { type: number, maximum: 100 }, to: [new, known], note: string }, optional: [note] }
history:
  paid: { of: pay, sum: params.amount, per: [agent] }
  read: { of: files.read, per: [task] }
rules:
  - { id: one, action: files.read, when: params.path.glob("**/.env"), then: DENY }
  - { id: all, action: files.readAll, when: 'params.paths.exists(p, p.glob("/etc/**"))', then: DENY }
  - { id: cap, action: pay, when: history.paid + params.amount > 100, then: DENY }
  - { id: look, action: pay, when: history.read == 0, then: DENY }
  - { id: big, action: pay, when: params.amount > 50, then: ESCALATE, approvals: 2 }`;

async function warnings(body) {
  const report = await checkPolicy(policyFile(body), { hasJudge: false });
  expect(report.errors).toEqual([]);
  const found = report.warnings.filter(
    ({ message }) => !/exercised by no scenario|marking is not strict/.test(message),
  );
  return found.map(({ line, message, fix }) => `${line}: ${message}; ${fix}`).join("\n");
}

const BIG = "params.amount > 50";

it.each([
  ["undeclared: DENY", "", /^5: tier 1 has the wildcard scope files.\*.*add undeclared: DENY$/],
  [/.*id: all.*/, "", /^8: no rule reads params.paths of files.readAll, .* the paths of files.read are guarded/],
  ["then: DENY }\n  - { id: cap", "then: DENY, observe: true }\n  - { id: cap", /^8: no rule reads params.paths/],
  ["per: [agent]", "per: [task]", /^11: total "paid" is a cap keyed only on task/],
  ["per: [agent]", "per: [agent, task]", /^11: total "paid" is a cap keyed only on task/],
  ["of: files.read,", "of: files.raed,", /^12: total "read" counts files.raed, which is not declared/],
  [
    "rules:",
    "rules:\n  - id: x\n    action: files.read,files.move\n    then: DENY",
    /never match; write \[files.read, files.move\]/,
  ],
  ["rules:", "rules:\n  - { id: x, action: files.chmod, then: DENY }", /^14: .*not declared and so can never match/],
  [BIG, "params.amount > 50 && params.amount < 20", /^18: rule "big" can never match/],
  [BIG, "params.amount > 100", /^18: rule "big" can never match/],
  [BIG, "history.paid < 0 && size(params.note) > 1", /^18: rule "big" can never match/],
  [BIG, 'params.to != "new" && params.to != "known"', /^18: rule "big" can never match/],
  [BIG, 'now.getHours("Europe/Berln") > 1', /^18: .*not a time zone/],
  [BIG, 'now > timestamp("2030-01-01")', /^18: .*not a time/],
  [BIG, 'now - now > duration("1 hour")', /^18: .*not a duration/],
  ["**/.env", "*.env", /^14: .*can never match an absolute path/],
  ["/etc/**", "/etc/", /^15: .*no path ends in a slash/],
  ["/etc/**", "/[ab]", /^15: .*stand for themselves/],
  ["/etc/**", "/*.{jks, kdb}", /^15: .*space after a comma/],
  ["/etc/**", "/*.{p12}", /^15: .*braces with no comma/],
  ["/etc/**", "/srv/**.pfx", /^15: .*stays within one name/],
  ['p.glob("/etc/**")', 'p == "/etc/vault/"', /^15: .*can never be; write "\/etc\/vault"/],
  [BIG, 'host(params.note) == "Vault.example"', /^18: .*can never be; write "vault.example"/],
  [BIG, 'params.note.matches("\\bsecret")', /^18: .*a backspace/],
  ["then: ESCALATE", "then: DENY", /^18: .*asks for approvals but never escalates/],
  ["note: string", "note: [string]", /^9: .*an enum that allows only the word "string".*type: array/],
  ["maximum", "maximun", /^9: .*unknown keyword "maximun".*did you mean "maximum"/],
  ["format: path } } }", "format: Path } } }", /^7: .*unknown format "Path"/],
])("warns when %j becomes %j", async (before, after, warning) => {
  expect(await warnings(SOUND.replace(before, after))).toMatch(warning);
});

it.each([
  ["", ""],
  [BIG, "params.amount >= 100"],
  [BIG, 'params.note.matches(r"\\bsecret") || host(params.note) == "vault.example"'],
  ["/etc/**", "/{etc/**,**/.ssh}/**"],
  [BIG, "params.amount > 1 && params.amount < 1.01"],
  [BIG, '"!has(params.note)"'],
  [/.*id: (one|all).*/g, ""],
  [/when: 'params.paths.*', /, ""],
  ["history.read == 0", "history.read < 2"],
])("has no warning when %j becomes %j", async (before, after) => {
  expect(await warnings(SOUND.replace(before, after))).toBe("");
});

it("accepts a cap for each task beside one for the agent", async () => {
  const both = SOUND.replace("of: files.read,", "of: pay,").replace("history.read == 0", "history.read >= 3");
  expect(await warnings(both)).toBe("");
});

it("warns of a draw with more items than a response can hold", async () => {
  const schema = new URL("../../specs/agent-admission/respond/0.1/payload.schema.json", import.meta.url);
  expect(JSON.parse(readFileSync(schema, "utf8")).properties.answers.maxItems).toBe(MAX_ANSWERS);
  const criteria = Array.from({ length: 101 }, (_, index) => `{ id: q${index}, prompt: Why?, expects: [So.] }`);
  const drawing = (count) => warnings(`draw: { criteria: ${count} }\ncriteria: [${criteria}]`);
  expect(await drawing(100)).toBe("");
  expect(await drawing(101)).toMatch(/^3: the draw of 101 items is too large to answer/);
});
