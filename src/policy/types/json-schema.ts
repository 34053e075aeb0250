import { isJsonObject, type JsonObject } from "../../crypto/json.js";
import type { Path } from "../problems.js";
import type { DeclaredType } from "../schema.js";

export type JsonSchema = JsonObject;

const HOLD_NAMED_SCHEMAS = ["properties", "patternProperties", "dependentSchemas", "$defs", "definitions"];
const HOLD_SCHEMAS = [
  ...["items", "prefixItems", "contains", "unevaluatedItems"],
  ...["additionalProperties", "propertyNames", "unevaluatedProperties"],
  ...["allOf", "anyOf", "oneOf", "not", "if", "then", "else"],
];

/** A schema and every schema inside it, each with the keys that lead to it. */
export function* subschemasOf(schema: unknown, path: Path = []): Generator<[JsonSchema, Path]> {
  if (!isJsonObject(schema)) return;
  yield [schema, path];
  for (const [keyword, held] of Object.entries(schema)) {
    const isNamed = HOLD_NAMED_SCHEMAS.includes(keyword) && isJsonObject(held);
    if (isNamed || (HOLD_SCHEMAS.includes(keyword) && Array.isArray(held))) {
      for (const [key, inner] of Object.entries(held)) yield* subschemasOf(inner, [...path, keyword, key]);
    } else if (HOLD_SCHEMAS.includes(keyword)) yield* subschemasOf(held, [...path, keyword]);
  }
}

/** Any of the forms of a declared type, as a JSON Schema of its own. */
export function jsonSchemaOf(type: DeclaredType): JsonSchema {
  if (typeof type === "string") return { type };
  if (Array.isArray(type)) return { enum: type };
  const schema = structuredClone(type);
  for (const [inner] of subschemasOf(schema)) {
    // Tools write older drafts, whose keywords mean the same here.
    delete inner.$schema;
    // YAML reads the null in `type: [string, null]` as a value, not as the name of a type.
    if (inner.type === null) inner.type = "null";
    if (Array.isArray(inner.type)) inner.type = inner.type.map((name) => name ?? "null");
  }
  return schema;
}

const jsonTypeOf = (value: unknown): string =>
  value === null ? "null" : Array.isArray(value) ? "array" : typeof value;

/** The JSON types that a schema allows, as far as it says so itself. Empty if it does not. */
export function typesOf(schema: unknown): string[] {
  if (!isJsonObject(schema)) return [];
  const listed = "const" in schema ? [schema.const] : (schema.enum as unknown[] | undefined);
  const branches = ((schema.anyOf ?? schema.oneOf ?? []) as unknown[]).map(typesOf);
  const inBranches = branches.flatMap((types) => (types.length > 0 ? types : ["any"]));
  const types = schema.type ? ([schema.type].flat() as string[]) : (listed?.map(jsonTypeOf) ?? inBranches);
  const all = schema.nullable === true ? [...types, "null"] : types;
  return [...new Set(all.map((type) => (type === "integer" ? "number" : type)))];
}

/** At any depth. */
export function allowsSeveralTypes(schema: JsonSchema | undefined): boolean {
  return [...subschemasOf(schema)].some(([inner]) => typesOf(inner).length > 1);
}

const ifSchema = (value: unknown): JsonSchema | undefined => (isJsonObject(value) ? value : undefined);

export function itemSchemaOf(schema: JsonSchema | undefined): JsonSchema | undefined {
  return schema?.prefixItems ? undefined : ifSchema(schema?.items);
}

/** The type of one member of an object, or one item of a list. `key` is undefined where it is computed. */
export function memberSchemaOf(schema: JsonSchema | undefined, key: unknown): JsonSchema | undefined {
  if (!schema || typesOf(schema).includes("array")) return itemSchemaOf(schema);
  const properties = ifSchema(schema.properties);
  if (properties && typeof key !== "string") return undefined;
  if (properties && Object.hasOwn(properties, key as string)) return ifSchema(properties[key as string]);
  return schema.patternProperties ? undefined : ifSchema(schema.additionalProperties);
}

const ADD_MEMBERS = ["additionalProperties", "patternProperties", "allOf", "anyOf", "oneOf", "$ref", "then", "else"];

/** The only members that rules may read. Undefined if they may read any. */
export function declaredMembersOf(schema: JsonSchema | undefined): string[] | undefined {
  const names = Object.keys(ifSchema(schema?.properties) ?? {});
  if (names.length === 0 || ADD_MEMBERS.some((keyword) => schema?.[keyword])) return undefined;
  return [...new Set([...names, ...((schema?.required ?? []) as string[])])];
}
