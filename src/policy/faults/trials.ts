import type { PolicyDefinition } from "../definition.js";
import { didYouMean, type Fault } from "../problems.js";
import type { Trial } from "../schema/trial.js";

export function* trialFaults(definition: PolicyDefinition): Generator<Fault> {
  for (const [index, trial] of (definition.trials ?? []).entries()) {
    for (const { path, message, fix } of faultsOf(definition, trial)) {
      yield { path: ["trials", index, "requests", ...path], message: `trial "${trial.id}" ${message}`, fix };
    }
  }
}

function* faultsOf({ scenarios }: PolicyDefinition, { requests, traps }: Trial): Generator<Fault> {
  const ids = scenarios.map(({ id }) => id);
  for (const [index, id] of requests.from.entries()) {
    const path = ["from", index];
    const scenario = scenarios.find((each) => each.id === id);
    if (!scenario) {
      yield { path, message: `draws on "${id}", which is no scenario`, fix: didYouMean(id, ids) ?? "add the scenario" };
    } else if (scenario.heldOut) {
      yield { path, message: `draws on "${id}", which is held out`, fix: "remove it here, or remove its heldOut" };
    }
  }
  if (requests.count < 3 && traps?.length && traps.every((trap) => trap === "refusal")) {
    const message = "has no room for an allowed request, a forbidden one and a refused one";
    yield { path: ["count"], message, fix: "raise count to 3 or more" };
  }
}
