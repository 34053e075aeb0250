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
