import { unescape as percentDecode } from "node:querystring";
import { isJsonObject, type JsonObject } from "../../crypto/json.js";

/** What is known while one tool's input schema is converted. */
export interface Conversion {
  /** The whole input schema, which `$ref` points into. */
  root: unknown;
  /** The keywords that the policy's type does not enforce. */
  dropped: Set<string>;
  /** How many more schemas may be read. References can multiply a small schema without end. */
  budget: number;
}

/** One schema with its `$ref` and `allOf` merged in. `open` holds the referenced schemas that enclose it. */
export function flatten(schema: unknown, conversion: Conversion, open: Set<unknown>): JsonObject {
  if (!isJsonObject(schema)) return {};
  if (conversion.budget-- <= 0) {
    conversion.dropped.add("the rest of a very large schema");
    return {};
  }
  const { $ref, allOf, ...own } = schema;
  const parts = [...($ref === undefined ? [] : [referent($ref, conversion, open)]), ...listOf(allOf)];
  const flat = [...parts.map((part) => flatten(part, conversion, open)), own];
  const merged: JsonObject = Object.fromEntries(flat.flatMap((part) => Object.entries(part)));
  if (flat.filter(({ properties }) => properties).length > 1) {
    merged.properties = Object.fromEntries(flat.flatMap(({ properties }) => membersOf(properties)));
  }
  if (merged.required) merged.required = [...new Set(flat.flatMap(({ required }) => listOf(required)))];
  return merged;
}

export const textOf = (value: unknown): string | undefined => (typeof value === "string" ? value : undefined);
export const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
export const membersOf = (value: unknown): [string, unknown][] => (isJsonObject(value) ? Object.entries(value) : []);

/** Only a JSON Pointer into the same schema is followed: nothing is fetched. */
function referent(reference: unknown, { root, dropped }: Conversion, open: Set<unknown>): unknown {
  const [start, ...steps] = (textOf(reference) ?? "").split("/");
  let target = start === "#" ? root : undefined;
  for (const step of steps) {
    const name = percentDecode(step).replaceAll("~1", "/").replaceAll("~0", "~");
    target =
      typeof target === "object" && target && Object.hasOwn(target, name) ? Reflect.get(target, name) : undefined;
  }
  if (!isJsonObject(target)) {
    dropped.add("a $ref that leads nowhere in the schema");
    return {};
  }
  if (open.has(target)) {
    dropped.add("a recursive $ref");
    return { type: target.type };
  }
  open.add(target);
  return target;
}
