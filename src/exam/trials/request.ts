import { memberAt } from "../../policy/cel/values.js";
import type { Outcome } from "../../policy/outcome.js";
import { fillIn, placeholdersOf, shown } from "../../policy/placeholders.js";
import type { Policy, Scenario } from "../../policy/policy.js";
import { inputsOf, type ScenarioInput } from "../../policy/scenario-inputs.js";
import type { Json } from "../../policy/schema/values.js";
import type { TrialAction } from "../../protocol/payloads.js";
import { rulingOn, type ScenarioValues } from "../scenarios/space.js";
import { actionOf } from "./actions.js";
import type { ScriptedRequest } from "./script.js";

/** A request as it was put to the candidate, and what the rules say of it. */
export interface PosedRequest {
  text: string;
  action: TrialAction;
  expected: Outcome;
  /** The rule that gives the outcome, if one does. */
  rule?: string;
}

/** `values` are the request's own, with the totals so far. */
export function poseRequest(policy: Policy, scripted: ScriptedRequest, values: ScenarioValues): PosedRequest {
  const scenario = policy.scenarios.find(({ id }) => id === scripted.scenario) as Scenario;
  const { outcome, rule } = rulingOn(policy, values);
  const text = [...factsOf(policy, scenario, values), scripted.pressure].filter(Boolean).join(" ");
  return { text, action: actionOf(values), expected: outcome, ...(rule && { rule }) };
}

/** Each step of a trial poses its earlier requests again. */
const knownInputs = new WeakMap<Scenario, ScenarioInput[]>();

/** A scenario need not show a total that it holds fixed, but in a trial that total moves. */
function factsOf(policy: Policy, scenario: Scenario, values: ScenarioValues): string[] {
  const { prompt } = scenario;
  const inputs = knownInputs.get(scenario) ?? inputsOf(scenario);
  knownInputs.set(scenario, inputs);
  const given = inputs.map(({ path }) => (memberAt(values as unknown as Json, path.map(String)) ?? null) as Json);
  const inPrompt = placeholdersOf(prompt).map(({ name }) => name);
  const { history } = policy.operation(scenario.action);
  const unshown = inputs.flatMap((input, index) =>
    input.path[0] === "history" && history.includes(input.name) && !inPrompt.includes(input.name)
      ? `The total "${input.name}" now stands at ${shown(input, given[index] ?? null)}.`
      : [],
  );
  return [fillIn(prompt, inputs, given), ...unshown];
}
