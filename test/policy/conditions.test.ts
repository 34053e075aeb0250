import { execFileSync } from "node:child_process";
import { posix } from "node:path";
import fc from "fast-check";
import picomatch from "picomatch";
import { describe, expect, it } from "vitest";
import { normalisePath } from "../../src/policy/cel/paths.js";
import { compilePattern } from "../../src/policy/cel/patterns.js";
import { loadPolicy } from "../../src/policy/load.js";
import { applyRules } from "../../src/policy/rules.js";
import { ONE_QUESTION, policyFile } from "../support/policies.js";

const PARAMS = {
  a: "number",
  b: "number",
  text: "string",
  path: { type: "string", format: "path" },
  paths: { type: "array", items: { type: "string", format: "path" } },
  amounts: { type: "array", items: { type: "number" } },
  any: { type: "object" },
  force: { type: "boolean", default: false },
};

const fileWith = (when) =>
  policyFile(`${ONE_QUESTION}
tiers: [{ tier: 1, scope: [act] }]
actions: { act: ${JSON.stringify({ params: PARAMS, optional: Object.keys(PARAMS) })} }
rules: [{ id: r, action: act, when: ${JSON.stringify(when)}, then: ESCALATE }]`);

// A Wednesday, and half past one on Thursday in Berlin.
const SITUATION = { operation: "act", tier: 1, agent: "did:key:a", now: Date.parse("2026-07-01T23:30:00Z") };

const rulingOf = (policy, params) => applyRules(policy, { ...SITUATION, params, signals: new Map() });
const decide = async (when, params = {}) => rulingOf(await loadPolicy(fileWith(when)), params);

describe("a condition", () => {
  it.each([
    ["0.1 + 0.2 == 0.3"],
    ["params.a + params.b == 0.3", { a: 0.1, b: 0.2 }],
    ["params.a * 100 == 1999 && params.a % 0.01 == 0", { a: 19.99 }],
    ["params.a / 3600 * 60 == 20 && int(params.a / 3600 * 60) == 20 && 1 / 3 * 2 - 2 / 3 == 0", { a: 1200 }],
    ["int(-7 / 3) == -2 && 7 / 3 % 1 == 1 / 3 && -(1 / 3) == 1 / -3 && 1 / 3 > 0.3333333333333333 && 1 / 8 == 0.125"],
    ['string(2 / 3).startsWith("0.6666") && sum([1 / 3, 1 / 6]) == 0.5 && type(1 / 3) == double'],
    ['host(params.text) == "prod.example"', { text: "postgres://%70ROD.example/x" }],
    ["params.a + 0.01 > params.a", { a: 1e18 }],
    ["sum(params.amounts) == 1 && sum(params.amounts.filter(x, x > 1)) == 0", { amounts: Array(10).fill(0.1) }],
    ["size(params.amounts) / 2 == 1.5 && int(params.a) / 4 == 0.5", { amounts: [1, 2, 3], a: 2.9 }],
    ["params.amounts[size(params.amounts) - 1] == 3 && params.amounts[params.a] == 2", { amounts: [1, 2, 3], a: 1 }],
    ["params.any[params.text] == 1", { any: { k: 1 }, text: "k" }],
    ["params.a in [params.b, 2]", { a: 2, b: 1 }],
    ["has(params.text) && !has(params.a) && has(params.force) && !params.force", { text: "" }],
    ["has(params.any.k) && !has(params.any.other) && !has(params.any.constructor)", { any: { k: null } }],
    ['params.path == "/srv/.env"', { path: "//srv/./app/../.env/" }],
    ['params.paths == ["/", "/b"]', { paths: ["/../..", "/a/../b"] }],
    ['params.path.within("/srv/app/") && "/srv/app".within("/srv/app")', { path: "/srv/app/x" }],
    ['!params.path.within("/srv/app")', { path: "/srv/application" }],
    ['!params.text.within("/srv/app")', { text: "/srv/app/../other" }],
    ['params.path.glob("**/.env*") && params.path.glob("/*/*/.e?v.{a,b}")', { path: "/.git/a\nb/.env.b" }],
    ['host(params.text) == "evil.example"', { text: "https://shop.example@EVIL.example:8443/x" }],
    ['params.text.matches("(?i)^rm\\\\s") && !params.text.matches("^(a+)+$")', { text: "RM -rf" }],
    ['agent == "did:key:a" && operation == "act"'],
    ['now.getHours() == 23 && now.getHours("Europe/Berlin") == 1 && now.getDayOfWeek("+02:00") == 4'],
    ['timestamp(params.text) - now == duration("123456us")', { text: "2026-07-01T23:30:00.123456+00:00" }],
    ["timestamp(params.text) == now", { text: "2026-07-02t05:00:00.000000000000+05:30" }],
    ["timestamp(params.text) == now", { text: "2026-07-01 23:30:00z" }],
    ['now - timestamp(params.a) == duration("1d")', { a: SITUATION.now / 1000 - 86_400 }],
  ])("holds: %s", async (when, params) => {
    expect(await decide(when, params)).toMatchObject({ outcome: "ESCALATE", reason: "rule" });
  });

  it.each([
    ["params.a % params.b > 0", { a: 5, b: 0 }],
    ["params.a / params.b < 1", { a: 5, b: 0 }],
    ["1 / 3 % params.b > 0", { b: 0 }],
    ["params.a > 1"],
    ["params.any.missing == 1", { any: {} }],
    ['params.any.k == "blocked"', { any: { k: 5 } }],
    ['params.any.k in ["blocked"]', { any: { k: ["blocked"] } }],
    ["params.amounts[1] > 0", { amounts: [1] }],
    ["params.amounts[0.5] > 0", { amounts: [1, 1] }],
    ["params.amounts.exists(x, 1 / x < 0)", { amounts: [1, 0] }],
    ['params.text.within("/srv")', { text: "srv/x" }],
    ['host(params.text) == "evil.example"', { text: "evil.example:80/x" }],
    ["timestamp(params.text) > now", { text: "2026-07-01T12:00:00" }],
    ["timestamp(params.text) > now", { text: "2026-02-30T12:00:00Z" }],
    ["now.getHours(params.text) > 23", { text: "local" }],
    ['"a".matches(params.text)', { text: "(" }],
  ])("fails by itself, and is never false: %s with %j", async (when, params) => {
    const failed = { outcome: "DENY", reason: "ruleNotEvaluated", complete: false, retryable: false };
    expect(await decide(when, params)).toMatchObject({ ...failed, unknownRules: ["r"] });
  });

  it("is settled by a part that does not fail", async () => {
    expect((await decide("has(params.a) && params.a > 1")).outcome).toBe("ALLOW");
    expect((await decide("params.amounts.exists(x, 1 / x > 0)", { amounts: [0, 1] })).reason).toBe("rule");
  });

  it("adds, subtracts and multiplies cents as whole numbers would", async () => {
    const policy = await loadPolicy(
      fileWith("[params.a + params.b, params.a - params.b, params.a * params.b] == params.amounts"),
    );
    const cents = fc.integer({ min: -1e7, max: 1e7 });
    const exact = fc.property(cents, cents, (a, b) => {
      const params = { a: a / 100, b: b / 100, amounts: [(a + b) / 100, (a - b) / 100, (a * b) / 10_000] };
      expect(rulingOf(policy, params).reason).toBe("rule");
    });
    fc.assert(exact, { seed: 1, numRuns: 300 });
  });

  it("undoes any division by multiplying", async () => {
    const policy = await loadPolicy(fileWith("params.a / params.b * params.b == params.a"));
    const number = fc.double({ min: -1e12, max: 1e12, noNaN: true }).filter((value) => Math.abs(value) > 1e-30);
    const exact = fc.property(number, number, (a, b) => void expect(rulingOf(policy, { a, b }).reason).toBe("rule"));
    fc.assert(exact, { seed: 1, numRuns: 300 });
  });

  it("gives the same result in any time zone of the server", () => {
    // Clocks in New York skip this hour of this day.
    const time = 'timestamp("2026-03-08T02:30:00Z")';
    const file = fileWith(`${time}.getHours("UTC") == 2 && ${time}.getDayOfYear() == 66 && now.getDate() == 1`);
    const built = (name) => new URL(`../../dist/policy/${name}.js`, import.meta.url);
    const script = `import { loadPolicy } from "${built("load")}"; import { applyRules } from "${built("rules")}";
      const situation = { ...${JSON.stringify(SITUATION)}, signals: new Map() };
      process.stdout.write(applyRules(await loadPolicy(process.argv[1]), situation).reason);`;
    for (const TZ of ["America/New_York", "Pacific/Kiritimati"]) {
      const options = { env: { TZ }, encoding: "utf8" };
      expect(execFileSync(process.execPath, ["--input-type=module", "-e", script, file], options)).toBe("rule");
    }
  });
});

describe("the cost of a decision", () => {
  const amounts = Array.from({ length: 5000 }, (_, index) => index);
  const paths = amounts.map((index) => `/srv/app/src/file${index}.ts`);

  it.each([
    "params.amounts.exists(x, params.amounts.exists(y, x + y < 0))",
    "params.amounts.exists(x, params.amounts.exists(y, x + y < 0)) || true",
    "params.amounts.exists(x, sum(params.amounts) < 0)",
    "params.amounts.exists(x, -1 in params.amounts)",
    "params.paths.exists(p, params.text.contains(p))",
    "params.paths.exists(p, params.text.matches(p))",
  ])("is refused past the limit: %s", async (when) => {
    expect(await decide(when, { amounts, paths, text: "a".repeat(100_000) })).toMatchObject({
      outcome: "DENY",
      reason: "invalidParams",
      detail: "the action is too large to decide: its rules need more than 1,000,000 steps",
    });
  });

  it("leaves room for one pass over a long list", async () => {
    const when = 'params.paths.exists(p, !p.within("/srv/app") || p.glob("**/.env*"))';
    expect((await decide(when, { paths })).outcome).toBe("ALLOW");
  });
});

describe("paths", () => {
  const joined = (...parts) =>
    fc.array(fc.constantFrom(...parts), { minLength: 1, maxLength: 5 }).map((all) => `/${all.join("/")}`);

  it("are normalised as Node would, less the trailing slash", () => {
    const same = fc.property(joined("a", "b.c", ".", "..", "...", ""), (path) => {
      expect(normalisePath(path)).toBe(posix.resolve(path));
    });
    fc.assert(same, { seed: 1, numRuns: 500 });
  });

  it("match a glob as they do in picomatch", () => {
    const globs = joined("a", "*", "**", "?", ".e*", "*.ts", "{a,b}").map((glob) => `${glob}/*`);
    const same = fc.property(joined("a", "b", "ab", ".env", "a.ts"), globs, (path, glob) => {
      // picomatch needs a folder before a leading `**`.
      const [rootedPath, rootedGlob] = [`/r${path}`, `/r${glob}`];
      expect(compilePattern("glob", rootedGlob).test(rootedPath)).toBe(
        picomatch.isMatch(rootedPath, rootedGlob, { dot: true }),
      );
    });
    fc.assert(same, { seed: 1, numRuns: 2000 });
  });
});
