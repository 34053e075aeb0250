import { expect, it } from "vitest";
import { CONSEQUENTIAL, checkFreshness, TIMELESS } from "../../src/protocol/freshness.js";
import { describeShared, sharedJson } from "../support/shared.js";

describeShared("vectors", "the framework's freshness vectors", () => {
  const { policies, cases } = sharedJson("vectors/trust-tasks/consume/freshness.json");

  it("uses the framework's own windows", () => {
    expect([CONSEQUENTIAL, TIMELESS]).toEqual([policies.consequential, policies.default]);
  });

  it.each(cases)("$name", ({ policy, now, verdict, recordExpiry, ...document }) => {
    const check = () => checkFreshness(document, policies[policy], Date.parse(now));
    if (verdict === "accept") expect(check()).toBe(recordExpiry === null ? Infinity : Date.parse(recordExpiry));
    else expect(check).toThrow(expect.objectContaining({ code: verdict }));
  });
});
