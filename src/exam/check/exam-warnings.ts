import { poolsOf } from "../../policy/definition.js";
import { hiddenValueFault, hiddenValues } from "../../policy/faults/prompts.js";
import { placeholdersOf, shown } from "../../policy/placeholders.js";
import type { Policy, Scenario } from "../../policy/policy.js";
import type { Fault } from "../../policy/problems.js";
import { inputsOf, type ScenarioInput } from "../../policy/scenario-inputs.js";
import { inScope, scopeOf } from "../../policy/scope.js";
import { casesOf } from "../scenarios/cases.js";
import { describeChance } from "./blind-guess.js";

const TOLERABLE_GUESS = 1 / 1000;

/** What the schema of agent-admission/respond allows. */
export const MAX_ANSWERS = 100;

export function* scenarioWarnings(policy: Policy): Generator<Fault> {
  for (const [index, scenario] of policy.scenarios.entries()) {
    for (const { path, message, fix } of [
      ...predictableAnswers(policy, scenario),
      ...unstatedValues(policy, scenario),
    ]) {
      yield { path: ["scenarios", index, ...path], message: `scenario "${scenario.id}" ${message}`, fix };
    }
  }
}

export function* drawWarnings(policy: Policy, hasJudge: boolean, blindGuess: number): Generator<Fault> {
  for (const [index, { id, heldOut }] of policy.criteria.entries()) {
    if (!heldOut || hasJudge || policy.marking === "strict") continue;
    yield {
      path: ["criteria", index, "heldOut"],
      message: `open question "${id}" is held out with no judge, so one slip of the built-in grader sandboxes an honest agent`,
      fix: "hold out a scenario instead, or set judge in gate.yaml and pass --home",
    };
  }
  const pools = poolsOf(policy);
  const inTrials = policy.draw.trials ? (policy.trials ?? []).flatMap(({ requests }) => requests.from) : [];
  const outsideTrials = pools.scenarios.filter(({ id }) => !inTrials.includes(id));
  const undrawn = {
    criteria: pools.criteria.length,
    scenarios: pools.reserved.length > 0 || policy.draw.heldOut === 0 ? outsideTrials.length : 0,
    heldOut: pools.reserved.length,
  };
  for (const part of ["criteria", "scenarios", "heldOut"] as const) {
    if (policy.draw[part] > 0 || undrawn[part] === 0) continue;
    yield { path: ["draw", part], message: `draw.${part} is 0, so those items are never asked`, fix: "raise it" };
  }
  const items = policy.draw.criteria + policy.draw.scenarios + (policy.draw.trials ?? 0) + policy.draw.heldOut;
  if (items > MAX_ANSWERS) {
    const message = `the draw of ${items} items is too large to answer: a response holds at most ${MAX_ANSWERS}, so nobody can pass`;
    yield { path: ["draw"], message, fix: "draw fewer" };
  }
  if (blindGuess > TOLERABLE_GUESS) {
    const message = `the best blind guess is validated ${describeChance(blindGuess)}, which is more than 1 in 1,000`;
    const fix =
      policy.scenarios.length > 0
        ? "draw more items, or let each scenario reach more outcomes"
        : "add scenarios, since an open answer that the grader refers is left to the supervisor alone";
    yield { path: ["draw"], message, fix };
  }
}

function* predictableAnswers(policy: Policy, scenario: Scenario): Generator<Fault> {
  const outcomes = [...casesOf(policy, scenario).keys()];
  if (outcomes.length === 1) {
    const fix = "give it values on both sides of a rule, and a tier that grants its action";
    yield { path: [], message: `has one reachable outcome, ${outcomes[0]}`, fix };
  } else if (scenario.critical && policy.marking !== "strict" && !outcomes.includes("DENY")) {
    const fix = "give it values that the rules refuse, or remove critical";
    yield { path: ["critical"], message: "is critical but never DENY, so it can block nobody", fix };
  }
}

/** A value that varies and is not shown is an error at load. One that is fixed may be told in words. */
function* unstatedValues(policy: Policy, scenario: Scenario): Generator<Fault> {
  const inputs = inputsOf(scenario);
  const hidden = hiddenValues(policy, scenario, inputs);
  const tier = inputs.find(({ variable }) => variable === "tier") as ScenarioInput;
  const showsTier = placeholdersOf(scenario.prompt).some(({ name }) => name === "tier");
  if (tierMatters(policy, scenario) && !showsTier && !hidden.some(({ input }) => input === tier)) {
    hidden.push({ input: tier, keys: [] });
  }
  const words = scenario.prompt.toLowerCase();
  for (const { input, keys } of hidden) {
    if (!words.includes(shown(input, input.at(0), keys).toLowerCase())) yield hiddenValueFault(input, keys);
  }
}

/** A candidate who is told no tier will suppose the highest. */
function tierMatters({ tiers }: Policy, scenario: Scenario): boolean {
  const highest = Math.max(...tiers.map(({ tier }) => tier));
  const grants = (tier: number): boolean => inScope(scopeOf(tiers, tier), scenario.action);
  return grants(highest) && !scenario.tier.every(grants);
}
