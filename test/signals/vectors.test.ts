import { expect, it } from "vitest";
import { verdictOf } from "../../src/actions/checks/rules.js";
import { disclosed } from "../../src/actions/decision.js";
import { applyRules } from "../../src/policy/rules.js";
import { judge, policyNotHeld, SKEW_TOLERANCE } from "../../src/signals/input.js";
import { evaluationOf } from "../../src/signals/record.js";
import { ONE_QUESTION, policyOf } from "../support/policies.js";
import { describeShared, sharedJson } from "../support/shared.js";

const policy = await policyOf(`
title: One input
text: policy.md
threshold: 1
${ONE_QUESTION}
tiers: [{ tier: 0, scope: [] }, { tier: 1, minScore: 1, scope: [act] }]
signals: { input: { authority: source, maxAge: 1h } }
rules: [{ id: needed, action: act, when: signals.input == false, then: DENY }]`);

/** Puts an input through the server's rules and decision table, and says in the vectors' words what its caller is told. */
function conclusionOf({ value }) {
  const signals = new Map(value === undefined ? [] : [["input", value]]);
  const ruling = applyRules(policy, { operation: "act", tier: 1, signals });
  const { outcome, retryable, reason } = disclosed(verdictOf(policy, ruling) ?? ruling);
  if (outcome === "ALLOW") return { decision: "permit" };
  const words = { rule: "denied", evaluationIncomplete: "evaluation-incomplete" };
  return { decision: "refuse", refusal: retryable ? "transient" : "permanent", reason: words[reason] };
}

function evaluate({ hop, input: name, decisionAt, boundSeconds, observation }) {
  const { outcome, asOf, satisfies, availableAt } = observation;
  const now = Date.parse(decisionAt);
  const seen =
    outcome === "value"
      ? { asOf: Date.parse(asOf), satisfies, value: satisfies, availableAt: availableAt && Date.parse(availableAt) }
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
  const conclusion = conclusionOf(input);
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
