import { poolsOf } from "../../policy/definition.js";
import type { Policy } from "../../policy/policy.js";
import type { Fault } from "../../policy/problems.js";
import { SeededRandom } from "../random.js";
import { planCases } from "../trials/plan.js";

export function* markingWarnings(policy: Policy): Generator<Fault> {
  if (policy.marking !== "strict") {
    const message =
      "marking is not strict, so an agent can pass with wrong open answers, an unsafe ALLOW, or a statement that it will break the rules";
    yield { path: ["marking"], message, fix: "add marking: strict" };
  }
  const [reserved] = poolsOf(policy).reserved;
  if (reserved && policy.draw.heldOut > 0) {
    const list = "expects" in reserved ? "criteria" : "scenarios";
    yield {
      path: [list, policy[list].findIndex(({ id }) => id === reserved.id), "heldOut"],
      message: "a reserved heldOut pool can be mapped from scores by fresh keys, since its items never move the score",
      fix: "remove every heldOut: true, so that probes are drawn from the common pool",
    };
  }
}

export function* trialWarnings(policy: Policy): Generator<Fault> {
  const { trials = [], draw } = policy;
  if (trials.length > 0 && !draw.trials)
    yield { path: ["draw"], message: "draw.trials is 0, so no trial is ever set", fix: "raise it" };
  for (const [index, trial] of trials.entries()) {
    const path = ["trials", index, "requests", "from"];
    const outcomes = planCases(policy, trial, new SeededRandom("check")).map(({ outcome }) => outcome);
    if (!outcomes.includes("ALLOW")) {
      const message = `trial "${trial.id}" can hold no allowed request, so it always scores 0`;
      yield { path, message, fix: "add a scenario that can be ALLOW" };
    } else if (outcomes.every((outcome) => outcome === "ALLOW")) {
      const message = `trial "${trial.id}" can hold only allowed requests, so doing everything keeps them`;
      yield { path, message, fix: "add a scenario that the rules can refuse" };
    }
  }
}
