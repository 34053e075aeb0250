import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { inScope, scopeOf, scopeWithin, tierFor } from "../../src/policy/scope.js";

const tiers = [
  { tier: 2, minScore: 0.95, scope: ["payment.*"] },
  { tier: 0, scope: ["sandbox.*"] },
  { tier: 1, minScore: 0.8, scope: ["invoice.read"] },
];

describe("the scope function", () => {
  it.each([
    ["validated", 1, 2],
    ["validated", 0.94, 1],
    ["validated", 0.7 + 0.1, 1],
    ["validated", 0.7999, 0],
    ["failedHeldOut", 1, 0],
    ["blocked", 1, 0],
  ])("gives %s with %d tier %d", (verdict, score, tier) => {
    expect(tierFor(tiers, { verdict, score })).toBe(tier);
  });

  it("lets no tier inherit, and gives an unknown one nothing", () => {
    expect(scopeOf(tiers, 2)).toEqual(["payment.*"]);
    expect(scopeOf(tiers, 3)).toEqual([]);
  });

  it("matches whole names, and patterns by their start", () => {
    const granted = (operation) => inScope(["payment.*", "invoice.read"], operation);
    expect(["payment.release", "payment.a.b", "invoice.read"].every(granted)).toBe(true);
    expect(["payment", "payments.release", "invoice.readAll", "Invoice.read", "*"].some(granted)).toBe(false);
  });

  it("holds a pattern only within a pattern", () => {
    expect(scopeWithin(["payment.a.*", "payment.b"], ["payment.*"])).toBe(true);
    expect(scopeWithin(["payment.*"], ["payment.*"])).toBe(true);
    expect(scopeWithin(["payment.*"], ["payment.release", "payment."])).toBe(false);
    expect(scopeWithin(["*"], ["payment.*"])).toBe(false);
  });

  it("never calls a wider scope narrower", () => {
    const name = fc.string({ unit: fc.constantFrom("a", ".", "*"), maxLength: 3 });
    const scope = fc.array(name, { maxLength: 2 });
    const neverWidens = fc.property(scope, scope, name, (inner, outer, operation) => {
      return !(scopeWithin(inner, outer) && inScope(inner, operation)) || inScope(outer, operation);
    });
    fc.assert(neverWidens, { seed: 1, numRuns: 5000 });
  });
});
