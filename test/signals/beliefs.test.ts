import { describe, expect, it, vi } from "vitest";
import { holdBeliefs } from "../../src/signals/index.js";

const NOW = 1_000_000;
const says = (value, { age = 0, rank, provenance } = {}) => ({
  rank,
  ask: vi.fn(() => ({ value, asOf: NOW - age, provenance })),
});
const down = { ask: () => Promise.reject(new Error("down")) };

/** `x` is asked of all the authorities given. */
function holding(authorities, references = {}) {
  const x = { authorities: Object.keys(authorities), maxAge: 10_000 };
  return holdBeliefs({ authorities, references: { x, ...references }, clock: () => NOW });
}

describe("authorities", () => {
  it("of a lower rank are never asked, even when the higher is down", async () => {
    const [wiki, build] = [says(1, { rank: "document" }), says(2, { rank: "artefact" })];
    expect(await holding({ wiki, build, live: says(3) }).resolve("x")).toMatchObject({ value: 3, source: "live" });
    expect(await holding({ wiki, build, live: down }).resolve("x")).toMatchObject({ reason: "unreachable" });
    expect(build.ask).not.toHaveBeenCalled();
    expect((await holding({ wiki, build }).resolve("x")).value).toBe(2);
    expect(wiki.ask).not.toHaveBeenCalled();
  });

  it("of one rank that agree give the oldest time and the weakest provenance", async () => {
    const belief = await holding({ a: says(1, { provenance: "asserted" }), b: says(1, { age: 5 }) }).resolve("x");
    expect(belief).toMatchObject({ value: 1, source: "a, b", provenance: "asserted" });
    expect(Date.parse(belief.asOf)).toBe(NOW - 5);
  });

  it.each([
    ["authorities-disagree", says("1")],
    ["older-than-bound", says(1, { age: 10_001 })],
    ["as-of-after-decision", says(1, { age: -300_001 })],
    ["unreachable", down],
    ["unreachable", { ask: () => JSON.parse("{") }],
    ["timed-out", { ask: () => new Promise(() => {}), timeout: 5 }],
    ["no-value", { ask: () => undefined }],
    ["closed-today", { ask: () => ({ failure: "closed-today" }) }],
    ["malformed-answer", { ask: () => ({ value: 1 }) }],
    ["malformed-answer", { ask: () => ({ value: 1, asOf: 1e20 }) }],
    ["malformed-answer", says(Number.NaN)],
    ["malformed-answer", says([1])],
    ["malformed-answer", says("x".repeat(513))],
  ])("of one rank leave no value if either fails: %s (%#)", async (reason, b) => {
    const belief = await holding({ a: says(1), b }).resolve("x");
    expect(belief.reason).toBe(reason);
    expect(belief).not.toHaveProperty("value");
  });
});

describe("a derived belief", () => {
  const chain = {
    double: { from: ["x"], derive: (values) => values.get("x") * 2 },
    sum: { from: ["x", "double"], derive: (values) => values.get("x") + values.get("double") },
  };

  it("is an inference, which cannot be relabelled, from sources asked once", async () => {
    const a = says(2);
    const sum = await holding({ a }, chain).resolve("sum");
    expect(sum).toMatchObject({ value: 6, provenance: "inferred", source: "derived from x, double" });
    expect(() => Object.assign(sum, { provenance: "direct" })).toThrow(TypeError);
    expect(a.ask).toHaveBeenCalledOnce();
  });

  it.each([
    ["not-established", down],
    ["stale", says(2, { age: 10_001 })],
  ])("is %s when a source is, however far back", async (state, a) => {
    const last = { from: ["sum"], derive: vi.fn(() => true) };
    expect((await holding({ a }, { ...chain, last }).resolve("last")).state).toBe(state);
    expect(last.derive).not.toHaveBeenCalled();
  });

  it("is as old as its oldest source, and expires with the first to expire", async () => {
    const references = {
      slow: { authorities: ["old"], maxAge: 500_000 },
      fast: { authorities: ["recent"], maxAge: 3000 },
      both: { from: ["slow", "fast"], derive: () => true },
    };
    const both = await holding({ old: says(1, { age: 100_000 }), recent: says(1, { age: 1000 }) }, references).resolve(
      "both",
    );
    expect([Date.parse(both.asOf), both.boundSeconds, both.value]).toEqual([NOW - 100_000, 102, true]);
  });

  it.each([() => 1 / 0, () => JSON.parse("{")])("is not established when its derivation fails (%#)", async (derive) => {
    const belief = await holding({ a: says(1) }, { y: { from: ["x"], derive } }).resolve("y");
    expect(belief).toMatchObject({ state: "not-established", reason: "derivation-failed" });
  });
});

describe("the guard", () => {
  it("asks afresh unless the act is said to be reversible", async () => {
    const a = says(7);
    const beliefs = holding({ a });
    expect(await beliefs.guard(["x"], ({ x }) => x.value)).toBe(7);
    await beliefs.guard(["x"], () => {}, { reversible: true });
    expect(a.ask).toHaveBeenCalledTimes(1);
    await beliefs.guard(["x"], () => {});
    expect(a.ask).toHaveBeenCalledTimes(2);
  });

  it("blocks the act, and says exactly what was unknown", async () => {
    const act = vi.fn();
    const beliefs = holding({ bank: down, a: says(1) }, { fine: { authorities: ["a"], maxAge: 0 } });
    await expect(beliefs.guard(["fine", "x"], act)).rejects.toMatchObject({
      code: "uncertainBeliefs",
      message: "could not establish x (bank: unreachable)",
      unknown: [{ name: "x" }],
    });
    expect(act).not.toHaveBeenCalled();
  });
});

it.each([
  [{ p: { from: ["x", "q"] }, q: { from: ["p"] } }, /p → q → p/],
  [{ p: { from: ["nothing"] } }, /p names nothing, which is not defined/],
  [{ p: { authorities: ["nobody"], maxAge: 1 } }, /p names nobody/],
  [{ p: { from: [] } }, /p names neither/],
  [{ p: { authorities: ["a"], maxAge: "60s" } }, /p needs a maxAge/],
])("references that cannot resolve are refused at once: %j", (references, message) => {
  expect(() => holding({ a: says(1) }, references)).toThrow(message);
});
