import type { Variable } from "./cel/syntax.js";
import type { VariableTypes } from "./cel/tree.js";
import type { PolicyDefinition } from "./definition.js";
import type { Action } from "./schema.js";
import { type JsonSchema, jsonSchemaOf } from "./types/json-schema.js";

const NUMBER = { type: "number" };
const STRING = { type: "string" };
const RESOURCE = { type: "object", properties: { type: STRING, properties: { type: "object" } } };

/** The types of the variables that are the same for every operation. */
export function commonTypesOf({ signals, history = {} }: PolicyDefinition): VariableTypes {
  const types = new Map<Variable, JsonSchema>(
    Object.entries({ tier: NUMBER, target: STRING, resource: RESOURCE, agent: STRING, operation: STRING }),
  );
  for (const [name, { type }] of Object.entries(signals)) if (type) types.set(`signals.${name}`, jsonSchemaOf(type));
  for (const name of Object.keys(history)) types.set(`history.${name}`, NUMBER);
  return types;
}

export function withParamTypes(common: VariableTypes, action: Action | undefined): VariableTypes {
  const params = Object.entries(action?.params ?? {});
  return new Map([...common, ...params.map(([name, type]) => [`params.${name}`, jsonSchemaOf(type)] as const)]);
}
