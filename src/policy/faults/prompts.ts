import { nameOf } from "../cel/syntax.js";
import { memberAt } from "../cel/values.js";
import { type Placeholder, placeholdersOf, shown } from "../placeholders.js";
import type { Policy, Scenario } from "../policy.js";
import { didYouMean, type Fault } from "../problems.js";
import { expressionsFor, type ScenarioInput, samplesOf, variablesNeededBy } from "../scenario-inputs.js";

const path = ["prompt"];

/** Each placeholder must mean one thing, and the prompt must show all that varies and that the answer depends on. */
export function* promptFaults(policy: Policy, scenario: Scenario, inputs: ScenarioInput[]): Generator<Fault> {
  for (const placeholder of placeholdersOf(scenario.prompt)) yield* placeholderFaults(placeholder, inputs);
  for (const { input, keys } of hiddenValues(policy, scenario, inputs)) {
    if (new Set(samplesOf(input).map((value) => shown(input, value, keys))).size > 1 || isAmbiguous(input, keys)) {
      yield hiddenValueFault(input, keys);
    }
  }
}

/** The text "1" and the number 1 look alike, but a rule tells them apart. */
const isAmbiguous = ({ size }: ScenarioInput, keys: string[]): boolean => keys.length === 0 && size > 1;

function* placeholderFaults({ text, name, keys }: Placeholder, inputs: ScenarioInput[]): Generator<Fault> {
  const meanings = inputs.filter((input) => input.name === name);
  const [input] = meanings;
  if (!input) {
    const names = inputs.map((each) => each.name);
    const near = didYouMean(name, names) ?? didYouMean(nameOf(text), names);
    const fix = near ?? `it can show ${names.map((each) => `{${each}}`).join(", ")}`;
    yield { path, message: `has the unknown placeholder {${text}}`, fix };
  } else if (meanings.length > 1) {
    const variables = meanings.map(({ variable }) => variable);
    yield { path, message: `shows {${text}}, which could mean ${variables.join(" or ")}`, fix: "rename one" };
  } else if (samplesOf(input).every((value) => memberAt(value, keys) === undefined)) {
    yield { path, message: `has the unknown placeholder {${text}}`, fix: `no value of ${name} has that member` };
  }
}

/** An input, or one of its members. */
export interface InputMember {
  input: ScenarioInput;
  keys: string[];
}

/** What the answer depends on and no placeholder shows. */
export function hiddenValues(policy: Policy, scenario: Scenario, inputs: ScenarioInput[]): InputMember[] {
  const needed = variablesNeededBy(policy, scenario);
  const placeholders = placeholdersOf(scenario.prompt);
  const members = expressionsFor(policy, scenario).flatMap((expression) => expression.members);
  return inputs
    .filter(({ variable }) => needed.has(variable))
    .flatMap((input) => {
      const read = members.filter(({ variable }) => variable === input.variable).map(({ keys }) => keys);
      const distinct = new Map((read.length > 0 ? read : [[]]).map((keys) => [keys.join("."), keys]));
      const isShown = (keys: string[]): boolean =>
        placeholders.some((each) => each.name === input.name && each.keys.every((key, index) => key === keys[index]));
      return [...distinct.values()].filter((keys) => !isShown(keys)).map((keys) => ({ input, keys }));
    });
}

export function hiddenValueFault({ variable, name }: ScenarioInput, keys: string[]): Fault {
  const message = `depends on ${[variable, ...keys].join(".")}, which its prompt does not show`;
  return { path, message, fix: `put {${[name, ...keys].join(".")}} in the prompt` };
}
