import fc from "fast-check";
import { describe, expect, it } from "vitest";
import {
  judge,
  MAX_RECORDED_LENGTH,
  notEstablished,
  notRequired,
  observed,
  policyNotHeld,
} from "../../src/signals/input.js";
import { evaluationOf, forRelyingParty, MAX_NAMED_INPUTS } from "../../src/signals/record.js";

const yes = observed("key", { source: "did:key", now: 0, satisfies: true });
const no = observed("credential", { source: "ledger", now: 0, satisfies: false, reason: "revoked", value: "c-1" });
const unknown = notEstablished("grader", { source: "model", reason: "timed-out" });
const stale = judge("signal:risk", { source: "engine", asOf: 0, satisfies: true }, { now: 2, maxAge: 1 });
const unneeded = notRequired("approval");

describe("an input", () => {
  it("read live has the decision's time and a bound of zero", () => {
    expect(no).toEqual({
      name: "credential",
      state: "established-negative",
      reason: "revoked",
      source: "ledger",
      asOf: "1970-01-01T00:00:00.000Z",
      boundSeconds: 0,
      provenance: "direct",
      value: "c-1",
    });
  });

  it("holds only bounded, well-formed strings, wherever the cut falls", () => {
    for (const text of ["😀".repeat(5000), `a${"😀".repeat(5000)}`, "\ud800"]) {
      const records = [
        observed(text, { source: text, now: 0, satisfies: true, reason: text, value: text }),
        notEstablished(text, { source: text, reason: text }),
        policyNotHeld({ profile: text, component: text }),
      ];
      for (const string of records.flatMap(Object.values).filter((value) => typeof value === "string")) {
        expect(string.length).toBeLessThanOrEqual(MAX_RECORDED_LENGTH);
        expect(string.isWellFormed()).toBe(true);
      }
    }
  });
});

describe("an evaluation", () => {
  it("stays bounded, and loses no state and no count", () => {
    const runs = fc.array(fc.tuple(fc.constantFrom(yes, no, unknown, stale, unneeded), fc.nat(150)), { maxLength: 6 });
    const count = (inputs, state) =>
      inputs
        .filter((input) => input.state === state)
        .reduce((sum, { name }) => sum + (Number.parseInt(name, 10) || 1), 0);
    fc.assert(
      fc.property(runs, (runs) => {
        const given = runs.flatMap(([input, times]) => Array(times).fill(input));
        const { inputs } = evaluationOf("gate", 0, given);
        expect(inputs.length).toBeLessThanOrEqual(MAX_NAMED_INPUTS + 5);
        for (const [{ state }] of runs) expect(count(inputs, state)).toBe(count(given, state));
      }),
      { seed: 1 },
    );
  });

  it("names an unresolved input however many come before it", () => {
    expect(evaluationOf("gate", 0, [...Array(1000).fill(yes), unknown]).inputs).toContainEqual(unknown);
  });

  it("shows a relying party times and bounds, and nothing else", () => {
    expect(forRelyingParty(evaluationOf("gate", 0, [no])).inputs).toStrictEqual([
      { name: "credential", state: "established-negative", asOf: "1970-01-01T00:00:00.000Z", boundSeconds: 0 },
    ]);
  });
});
