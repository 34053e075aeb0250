import { describeType, isOfType } from "../operations.js";
import type { Policy, Scenario } from "../policy.js";
import { didYouMean, type Fault } from "../problems.js";
import { isParam, isSignal, nameOf, type Value } from "../syntax.js";
import { expressionsFor, factsNeededBy, placeholdersOf, type Variable, variablesOf } from "../variables.js";

/** What would leave a scenario with no right answer, or with one that the candidate could not work out. */
export function* scenarioFaults(policy: Policy): Generator<Fault> {
  for (const [index, scenario] of policy.scenarios.entries()) {
    const variables = variablesOf(scenario);
    const faults = [paramFaults, signalFaults, tierFaults, promptFaults].flatMap((find) => [
      ...find(policy, scenario, variables),
    ]);
    for (const { path, message, fix } of faults) {
      yield { path: ["scenarios", index, ...path], message: `scenario "${scenario.id}" ${message}`, fix };
    }
  }
}

/** The whole of a list, or enough of a range to show what it holds. */
function samplesOf({ size, at }: Variable): (Value | null)[] {
  return Array.from({ length: Math.min(size, 1000) }, (_, index) => at(index));
}

function* paramFaults(policy: Policy, scenario: Scenario, variables: Variable[]): Generator<Fault> {
  const { params } = policy.operation(scenario.action);
  const declared = params.map(({ name }) => name);
  for (const variable of variables.filter(({ fact }) => isParam(fact))) {
    const { name, path } = variable;
    const type = params.find((param) => param.name === name)?.type;
    const stray = type && samplesOf(variable).find((value) => !isOfType(value, type));
    if (!type) {
      const fix = didYouMean(name, declared) ?? "declare it under actions";
      yield { path, message: `gives the parameter "${name}", which ${scenario.action} does not declare`, fix };
    } else if (stray !== undefined) {
      yield {
        path,
        message: `gives ${name} the value ${JSON.stringify(stray)}`,
        fix: `it must be ${describeType(type)}`,
      };
    }
  }
  for (const name of declared.filter((each) => !Object.hasOwn(scenario.params, each))) {
    yield { path: ["params"], message: `gives no values for the parameter "${name}"`, fix: "list some under params" };
  }
}

function* signalFaults(policy: Policy, scenario: Scenario, variables: Variable[]): Generator<Fault> {
  const expressions = expressionsFor(policy, scenario);
  for (const variable of variables.filter(({ fact }) => isSignal(fact))) {
    const { name, fact, path } = variable;
    if (!policy.signals.has(name)) {
      const fix = didYouMean(name, [...policy.signals.keys()]) ?? "declare it under signals";
      yield { path, message: `gives the unknown signal "${name}"`, fix };
    }
    const stray = samplesOf(variable).find(
      (value) => value !== null && expressions.some((each) => each.misfits(new Map([[fact, value]])).length > 0),
    );
    if (stray !== undefined) {
      const message = `gives ${name} the value ${JSON.stringify(stray)}, of a type that its rules cannot read`;
      yield { path, message, fix: "for an unavailable signal, write unknown" };
    }
  }
  for (const fact of factsNeededBy(policy, scenario)) {
    if (isParam(fact) || variables.some((variable) => variable.fact === fact)) continue;
    const [key = fact] = fact.split(".");
    yield { path: [key], message: `gives no values for ${fact}, which a rule reads`, fix: `list some under ${key}` };
  }
}

function* tierFaults({ tiers }: Policy, scenario: Scenario): Generator<Fault> {
  const known = tiers.map(({ tier }) => tier);
  for (const tier of scenario.tier.filter((each) => !known.includes(each))) {
    yield { path: ["tier"], message: `names tier ${tier}, which does not exist`, fix: `use ${known.join(", ")}` };
  }
}

function* promptFaults(policy: Policy, scenario: Scenario, variables: Variable[]): Generator<Fault> {
  const path = ["prompt"];
  const names = variables.map(({ name }) => name);
  const shown = new Set(placeholdersOf(scenario));
  for (const name of shown) {
    const meanings = variables.filter((variable) => variable.name === name).map(({ fact }) => fact);
    if (meanings.length === 0) {
      const fix = didYouMean(nameOf(name), names) ?? `it can show ${names.map((each) => `{${each}}`).join(", ")}`;
      yield { path, message: `has the unknown placeholder {${name}}`, fix };
    } else if (meanings.length > 1) {
      yield { path, message: `shows {${name}}, which could mean ${meanings.join(" or ")}`, fix: "rename one" };
    }
  }
  const needed = factsNeededBy(policy, scenario);
  for (const { fact, name, size } of variables) {
    if (size === 1 || !needed.has(fact) || shown.has(name)) continue;
    yield { path, message: `depends on ${fact}, which its prompt does not show`, fix: `put {${name}} in the prompt` };
  }
}
