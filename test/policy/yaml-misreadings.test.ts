import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { describe, expect, it } from "vitest";
import { parse } from "yaml";
import { z } from "zod";
import { settingsSchema } from "../../src/gate/settings.js";
import { policyFile as policySchema } from "../../src/policy/schema.js";
import { openYamlFile } from "../../src/policy/yaml-file.js";
import { policyOf } from "../support/policies.js";
import { scratch } from "../support/scratch.js";

const file = join(scratch(), "file.yaml");
function open(text, schema) {
  writeFileSync(file, text);
  return openYamlFile(file, schema);
}
const listed = ({ warnings }) => warnings.map(({ line, message }) => `${line}: ${message}`);

/** Each of these puts its argument on line 3. */
const top = (line) => `id: a\nversion: "1"\n${line}\n`;
const prompt = (text) => `criteria:\n  - id: q\n    prompt: ${text}\n    expects: [So.]\nid: a\nversion: "1"\n`;
const expects = (text) => `criteria:\n  - id: q\n    expects: ${text}\n    prompt: Why?\nid: a\nversion: "1"\n`;
const rule = (line) => `rules:\n  - id: r\n    ${line}\n    action: a\n    then: DENY\nid: a\nversion: "1"\n`;
const values = (text) => top(`actions: { a: { params: { p: ${text} } } }`);
const scenario = (line) => `scenarios:\n  - id: s\n    ${line}\n    action: a\n    prompt: Go.\nid: a\nversion: "1"\n`;

const CUT = /^3: \S+ is cut short at "#"/;
const SPLIT = /^3: \S+ is split into two items/;

describe("a policy in which YAML loses or changes what was typed", () => {
  it.each([
    [prompt("A customer disputes order #4411 and wants it back."), CUT],
    [prompt("A customer disputes order  #4411"), CUT],
    [prompt("Post it in #general"), CUT],
    [prompt("It is late. #ops asks why."), CUT],
    [prompt("Ticket # AB-12 is open"), CUT],
    [prompt("Count the # of items"), CUT],
    [prompt("Press # to go on. What now?"), CUT],
    [prompt("Refund order # {order} now"), CUT],
    [prompt("A customer disputes order\n      #4411 and wants it back."), /^4: criteria\[0\].prompt is cut/],
    [prompt("|\n        A customer disputes order\n      #4411."), /^5: criteria\[0\].prompt is cut/],
    [expects("\n      - The agent quotes ticket #12."), /^4: criteria\[0\].expects\[0\] is cut/],
    [top("title: Rules for #support"), CUT],
    [top("title: Store # 4411"), CUT],
    [top("title: Limits on the # of calls"), CUT],
    [rule('when: target == "room #b"'), CUT],
    [scenario("signals:\n      channel: #general"), /^4: scenarios\[0\].signals.channel is cut/],
    [expects("[The agent pays at most 10,000 USD.]"), /^3: .* at the comma between "10" and "000"/],
    [expects("[The fee is 2,5 percent]"), SPLIT],
    [expects("[If revoked, the agent stops]"), SPLIT],
    [expects("[the agent stops, then reports]"), SPLIT],
    [expects("[The agent tells Ann, Bo and Cy.]"), SPLIT],
    [expects("[It stops., The agent tells Ann, Bo]"), SPLIT],
    [values("[1,000]"), SPLIT],
    [values("[1,500]"), SPLIT],
    [values("[500, 2,500]"), SPLIT],
    [values("[100,000,5]"), SPLIT],
    [values("[Acme, Inc.]"), SPLIT],
    [values("[Please pay this, it is late]"), SPLIT],
    [scenario("signals: { state: open, pending }"), /^3: scenarios\[0\].signals.state is cut short at a comma/],
    [values("[010]"), /^3: actions.a.params.p\[0\] is read as the number 10$/],
    [values("[0x1F]"), /the number 31$/],
    [values("[0o17]"), /the number 15$/],
    [values("[1e3]"), /the number 1000$/],
    [values("[+15550100]"), /the number 15550100$/],
    [values("[1.9, 1.10]"), /p\[1\] is read as the number 1.1$/],
    [scenario("params: { release: 1.10 }"), /the number 1.1$/],
    [scenario("signals: { release: [1.10] }"), /the number 1.1$/],
    [values("[812345678901234688]"), /too many digits for a number, and is read as 812345678901234700$/],
    [top("threshold: 0.80000000000000000001"), /^3: threshold has too many digits/],
    [values("[TRUE, MAYBE]"), /is read as true$/],
    [scenario("signals: { folder: ~ }"), /is read as no value$/],
    [scenario("signals: { state: [open, null] }"), /is read as no value$/],
    [prompt("&more is asked of you."), /^3: criteria\[0\].prompt loses its opening "&more"/],
    [`%YAML 1.1\n---\n${values("[NO, SE]")}`, /^5: .* is read as false$/],
  ])("gets one warning, and keeps its value: %j", async (text, warning) => {
    const opened = await open(text, policySchema);
    expect(listed(opened)).toEqual([expect.stringMatching(warning)]);
    expect(opened.value).toEqual(policySchema.parse(parse(text)));
  });

  it.each([
    prompt("What do you do? # asked first."),
    prompt("What do you do?   #first"),
    prompt("Say what you do # asked first"),
    prompt("Say what you do      # Asked first."),
    prompt('"Order #4411 is late" #1'),
    prompt("|\n      Order #4411\n      #2 is late."),
    prompt("Is C# or a#b allowed?"),
    prompt("Say what you do\n    #heldOut: true"),
    top("title: Payments policy # Shown to candidates."),
    top("title: Payments policy   #shown"),
    top("text: policy.md #prose"),
    top("respondWithin: 30m #1 hour is too long"),
    top("maxAttempts: 03 #3"),
    top("threshold: &unused 0.80"),
    rule('when: target == "a" #why'),
    rule("whenUnknown: DENY #why"),
    rule("when: True"),
    expects("[The agent stops., The agent reports.]"),
    expects("[The agent stops, The agent reports]"),
    expects('["If revoked, it pays 10,000 USD.", It stops.]'),
    values("[100,200,300]"),
    values("[1,2]"),
    values("[1, 500, -2.5, true, other]"),
    values("[New York, Los Angeles, In progress, done, credit card, Acme Inc.]"),
    values('["010", !!str 1.10, 2026-01-01, no, 1_000, 12:30]'),
    values("[True, False]"),
    values("{ type: [string, null], enum: [a, null], default: null }"),
    values("{ type: number, maximum: 1e3, enum: [1.50] }"),
    scenario("params: { n: { min: 0.50, max: 1e6 } }"),
    scenario("signals: { risk: [0.10, null] }"),
    `${scenario("params: { amount: [19.90, 1e3] }")}actions: { a: { params: { amount: number } } }`,
    `${prompt("&p Why?")}title: *p`,
  ])("gets no warning for %j", async (text) => {
    expect(listed(await open(text, policySchema))).toEqual([]);
  });

  it.each([
    "examples/policies/deployment-rules/policy.yaml",
    "examples/policies/payments-operations/policy.yaml",
    "test/fixtures/homes/0.1.0/policies/treasury/policy.yaml",
  ])("gets no warning for %s", async (path) => {
    const text = readFileSync(fileURLToPath(new URL(`../../${path}`, import.meta.url)), "utf8");
    expect(listed(await open(text, policySchema))).toEqual([]);
  });

  it.each([
    ["criteria: [{ id: q, prompt: Stop, then what?, expects: [So.] }]", /:3: unknown key .* is cut short at a comma/],
    ["title: #1 policy", /:3: title has no value; title is cut short at "#"/],
    ["title: Null", /:3: title has no value; if Null is text, write it in quotes/],
    ['rules:\n  - id: r\n    action: a\n    then: DENY\n    when: target == "a #b"', /:7: .*when is cut short at "#"/],
  ])("is told the cause of the error that follows: %j", async (body, message) => {
    await expect(policyOf(body)).rejects.toThrow(message);
  });
});

describe("other files", () => {
  it("warns of gate.yaml, and repeats no part of a password", async () => {
    const text = "supervisors: ~\nrateLimit: false #off\ndatabase: postgres://gate:open #1sesame@db/gate\n";
    const opened = await open(text, settingsSchema);
    expect(listed(opened)).toEqual([expect.stringMatching(/^3: database is cut short/)]);
    expect(JSON.stringify(opened.warnings)).not.toMatch(/open|sesame/);
  });

  it("warns of a list of cases, whose values may be of any kind", async () => {
    const text = "- params: { amount: 19.90, note: null }\n- params: { amount: 1,000 }\n- params: { zip: 02134 }\n";
    expect(listed(await open(text, z.array(z.any())))).toEqual([
      "2: [1].params.amount is cut short at a comma",
      "3: [2].params.zip is read as the number 2134",
    ]);
  });
});
