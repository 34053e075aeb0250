import { canonicalJson } from "../crypto/json.js";
import { isParam } from "./cel/syntax.js";
import { memberAt } from "./cel/values.js";
import type { ScenarioInput } from "./scenario-inputs.js";
import type { Json } from "./schema/values.js";

const PLACEHOLDER = /\{\s*([\w.-]+)\s*\}/g;

/** `{order.status}` has the name "order" and the keys ["status"]. */
export interface Placeholder {
  text: string;
  name: string;
  keys: string[];
}

function placeholder(text: string): Placeholder {
  const [name = "", ...keys] = text.split(".");
  return { text, name, keys };
}

export function placeholdersOf(prompt: string): Placeholder[] {
  const texts = [...prompt.matchAll(PLACEHOLDER)].map(([, text]) => text as string);
  return [...new Set(texts)].map(placeholder);
}

/** Fills in a prompt. `values` holds one value for each input. */
export function fillIn(prompt: string, inputs: ScenarioInput[], values: Json[]): string {
  return prompt.replace(PLACEHOLDER, (_, text: string) => {
    const { name, keys } = placeholder(text);
    const index = inputs.findIndex((input) => input.name === name);
    return shown(inputs[index] as ScenarioInput, values[index] ?? null, keys);
  });
}

/** A value, or one of its members, as a candidate sees it. */
export function shown({ variable }: ScenarioInput, value: Json, keys: readonly string[] = []): string {
  if (value === null) return isParam(variable) ? "not given" : "unknown";
  const member = memberAt(value, keys);
  if (member === undefined) return "not given";
  return typeof member === "object" ? canonicalJson(member) : String(member);
}
