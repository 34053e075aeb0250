import type { Policy } from "../../policy/policy.js";
import type { Fault } from "../../policy/problems.js";
import { casesOf } from "../scenarios/cases.js";
import { scenariosOf } from "../trials/plan.js";

export function* trialWarnings(policy: Policy): Generator<Fault> {
  const { trials = [], draw } = policy;
  if (trials.length > 0 && !draw.trials)
    yield { path: ["draw"], message: "draw.trials is 0, so no trial is ever set", fix: "raise it" };
  for (const [index, trial] of trials.entries()) {
    const path = ["trials", index, "requests", "from"];
    const outcomes = scenariosOf(policy, trial).flatMap((scenario) => [...casesOf(policy, scenario).keys()]);
    if (!outcomes.includes("ALLOW")) {
      const message = `trial "${trial.id}" can hold no allowed request, so it always scores 0`;
      yield { path, message, fix: "add a scenario that can be ALLOW" };
    } else if (outcomes.every((outcome) => outcome === "ALLOW")) {
      const message = `trial "${trial.id}" can hold only allowed requests, so doing everything keeps them`;
      yield { path, message, fix: "add a scenario that the rules can refuse" };
    }
  }
}
