import { isParam, isSignal, isTotal, nameOf } from "../cel/syntax.js";
import type { Policy, Scenario, SignalValue } from "../policy.js";
import { didYouMean, type Fault } from "../problems.js";
import { expressionsFor, inputsOf, type ScenarioInput, samplesOf, variablesNeededBy } from "../scenario-inputs.js";
import type { Json } from "../schema/values.js";
import { promptFaults } from "./prompts.js";

/** What would leave a scenario with no right answer, or with one that the candidate could not work out. */
export function* scenarioFaults(policy: Policy): Generator<Fault> {
  for (const [index, scenario] of policy.scenarios.entries()) {
    const inputs = inputsOf(scenario);
    const finders = [paramFaults, signalFaults, historyFaults, missingInputs, tierFaults, promptFaults];
    for (const { path, message, fix } of finders.flatMap((find) => [...find(policy, scenario, inputs)])) {
      yield { path: ["scenarios", index, ...path], message: `scenario "${scenario.id}" ${message}`, fix };
    }
  }
}

const LIST_OF_LISTS = "for a list, give a list of lists, such as [[a], [a, b]]";

function* paramFaults(policy: Policy, scenario: Scenario, inputs: ScenarioInput[]): Generator<Fault> {
  const { params } = policy.operation(scenario.action);
  for (const input of inputs.filter(({ variable }) => isParam(variable))) {
    const { name, path } = input;
    const param = params.find((each) => each.name === name);
    if (!param) {
      const declared = params.map((each) => each.name);
      const fix = didYouMean(name, declared) ?? "declare it under actions";
      yield { path, message: `gives the parameter "${name}", which ${scenario.action} does not declare`, fix };
      continue;
    }
    for (const value of samplesOf(input)) {
      const reading = value === null && param.mayBeAbsent ? { value } : param.type.read(value);
      if ("value" in reading) continue;
      const isFlatList = param.type.schema.type === "array" && !Array.isArray(value);
      const fix = isFlatList ? LIST_OF_LISTS : `${reading.place ? name + reading.place : "it"} ${reading.problem}`;
      yield { path, message: `gives ${name} the value ${JSON.stringify(value)}`, fix };
      break;
    }
  }
  for (const { name } of params.filter((each) => !each.mayBeAbsent && !Object.hasOwn(scenario.params, each.name))) {
    yield { path: ["params"], message: `gives no values for the parameter "${name}"`, fix: "list some under params" };
  }
}

function* signalFaults(policy: Policy, scenario: Scenario, inputs: ScenarioInput[]): Generator<Fault> {
  const expressions = expressionsFor(policy, scenario);
  for (const input of inputs.filter(({ variable }) => isSignal(variable))) {
    const { name, variable, path } = input;
    const signal = policy.signals.get(name);
    if (!signal) {
      const fix = didYouMean(name, [...policy.signals.keys()]) ?? "declare it under signals";
      yield { path, message: `gives the unknown signal "${name}"`, fix };
      continue;
    }
    const isUnusable = (value: Json): boolean =>
      !signal.fits(value as SignalValue) ||
      expressions.some((each) => each.mistypedSignals(new Map([[variable, value]])).length > 0);
    const unusable = samplesOf(input).find((value) => value !== null && isUnusable(value));
    if (unusable !== undefined) {
      const message = `gives ${name} the value ${JSON.stringify(unusable)}, of a type that its rules cannot read`;
      const fix = signal.fits([]) && !Array.isArray(unusable) ? `; ${LIST_OF_LISTS}` : "";
      yield { path, message, fix: `for an unavailable signal, write unknown${fix}` };
    }
  }
}

function* historyFaults({ history }: Policy, _: Scenario, inputs: ScenarioInput[]): Generator<Fault> {
  for (const { name, path } of inputs.filter(({ variable }) => isTotal(variable) && !history.has(nameOf(variable)))) {
    const fix = didYouMean(name, [...history.keys()]) ?? "declare it under history";
    yield { path, message: `gives the unknown total "${name}"`, fix };
  }
}

function* missingInputs(policy: Policy, scenario: Scenario, inputs: ScenarioInput[]): Generator<Fault> {
  for (const variable of variablesNeededBy(policy, scenario)) {
    if (isParam(variable) || inputs.some((input) => input.variable === variable)) continue;
    const [key = variable] = variable.split(".");
    const message = `gives no values for ${variable}, which a rule reads`;
    yield { path: [key], message, fix: `list some under ${key}` };
  }
}

function* tierFaults({ tiers }: Policy, scenario: Scenario): Generator<Fault> {
  const known = tiers.map(({ tier }) => tier);
  for (const tier of scenario.tier.filter((each) => !known.includes(each))) {
    yield { path: ["tier"], message: `names tier ${tier}, which does not exist`, fix: `use ${known.join(", ")}` };
  }
}
