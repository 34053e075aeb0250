import { expect, it } from "vitest";
import { judge, policyNotHeld, SKEW_TOLERANCE } from "../../src/evaluation/input.js";
import { conclusionOf, evaluationOf } from "../../src/evaluation/record.js";
import { describeShared, sharedJson } from "../support/shared.js";

function evaluate({ hop, input: name, decisionAt, boundSeconds, observation }) {
  const { outcome, asOf, satisfies, availableAt } = observation;
  const now = Date.parse(decisionAt);
  const seen =
    outcome === "value"
      ? { asOf: Date.parse(asOf), satisfies, availableAt: availableAt && Date.parse(availableAt) }
      : { failure: outcome };
  const input =
    outcome === "profile-not-held"
      ? policyNotHeld(observation)
      : judge(name, { source: name, ...seen }, { now, maxAge: boundSeconds * 1000 });
  return evaluationOf(hop, now, [input]);
}

/** An evaluation in the vectors' words. */
function summary({ gate, at, inputs }) {
  const [input] = inputs;
  const conclusion = conclusionOf(inputs);
  return {
    ...conclusion,
    ...input,
    asOf: input.asOf?.replace(".000Z", "Z") ?? null,
    ageSeconds: input.asOf && (Date.parse(at) - Date.parse(input.asOf)) / 1000,
    verifier: gate,
    callerView: conclusion,
  };
}

describeShared("vectors/evaluation-state", "the evaluation-state vectors", () => {
  const { cases, skewToleranceSeconds } = sharedJson("vectors/evaluation-state/cases.json");
  const vectors = cases.flatMap(({ vectors }) => vectors);

  it("are all here, and assume our tolerance of skew", () => {
    expect(vectors.flatMap(({ evaluations }) => evaluations)).toHaveLength(27);
    expect(SKEW_TOLERANCE).toBe(skewToleranceSeconds * 1000);
  });

  // Records are compared only after the last is made, so a later one that altered an earlier would show.
  it.each(vectors)("$id", ({ evaluations, expected }) => {
    const underOurRule = expected.map(({ stateUnderRule, stateIfAgeFromReceipt, ...rest }) => rest);
    expect(evaluations.map(evaluate).map(summary)).toMatchObject(underOurRule);
  });
});
