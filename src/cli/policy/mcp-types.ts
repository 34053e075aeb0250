import { z } from "zod";
import { canonicalJson, isJsonObject, type JsonObject, parseJson } from "../../crypto/json.js";
import { compileSchemaPattern } from "../../policy/types/validator.js";
import { compileType } from "../../policy/types/value-type.js";
import { type Conversion, flatten, listOf, membersOf, textOf } from "./mcp-schema.js";

const MAX_DEPTH = 8;

const TYPES = ["string", "number", "integer", "boolean", "array", "object", "null"];
const NOTES = /^(title|description|examples?|deprecated|readOnly|writeOnly|definitions|discriminator|\$.*|x-.*)$/;
const STRUCTURE = ["type", "nullable", "default", "anyOf", "oneOf", "items", "properties", "additionalProperties"];

const text = z.string().refine((given) => given.isWellFormed());
const scalar = z.union([text, z.number(), z.boolean(), z.null()]);
const size = z.int().min(0);

/** The keywords that are copied as they stand, each with the values that it may have. */
const CONSTRAINTS = new Map<string, z.ZodType>([
  ["enum", z.array(scalar).min(1)],
  ["const", scalar],
  ["format", text],
  ["pattern", text.refine(runsInLinearTime)],
  ["multipleOf", z.number().positive()],
  ["uniqueItems", z.boolean()],
  ["required", z.array(text)],
  ...["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"].map((name) => [name, z.number()] as const),
  ...["minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties"].map(
    (name) => [name, size] as const,
  ),
]);

/** Where a schema stands in a tool's input. */
export interface Place {
  /** The nearest property's name and description. */
  name: string;
  description?: string;
  depth: number;
  open: Set<unknown>;
  isPath(name: string, description: string): boolean;
}

/**
 * A server's schema as a self-contained type for a policy. What a policy cannot hold is dropped and noted, which only
 * ever makes the type wider. The result has no `type` if any value fits.
 */
export function convert(given: unknown, conversion: Conversion, outer: Place): JsonObject {
  const open = new Set(outer.open);
  const schema = flatten(given, conversion, open);
  const place = {
    ...outer,
    open,
    depth: outer.depth + 1,
    description: textOf(schema.description) ?? outer.description,
  };
  if (place.depth > MAX_DEPTH) {
    conversion.dropped.add(`nesting below ${MAX_DEPTH} levels`);
    return {};
  }
  const own = { ...constraintsOf(schema, conversion), ...contentsOf(schema, conversion, place) };
  const branches = listOf(schema.anyOf ?? schema.oneOf).map((branch) => convert(branch, conversion, place));
  const types = typesOf(schema);
  // Beside a schema's own type, alternatives mostly say which members go together.
  if (branches.length > 0 && types.length > 0) conversion.dropped.add(schema.anyOf ? "anyOf" : "oneOf");
  const type = types.length > 0 ? { type: oneOrList(types), ...own } : { ...unionOf(branches), ...own };

  const isFreeText = types.includes("string") && !["enum", "const", "format"].some((keyword) => keyword in type);
  const isPath = isFreeText
    ? place.isPath(place.name, place.description ?? "")
    : /^(file|directory)-path$/.test(String(own.format));
  const result = isPath ? { ...type, format: "path" } : type;
  if (!("default" in schema)) return result;
  if (fits(result, schema.default)) return { ...result, default: schema.default };
  conversion.dropped.add("a default that does not fit the type");
  return result;
}

function constraintsOf(schema: JsonObject, { dropped }: Conversion): JsonObject {
  const kept: JsonObject = {};
  for (const [keyword, value] of Object.entries(schema)) {
    if (CONSTRAINTS.get(keyword)?.safeParse(value).success) kept[keyword] = value;
    else if (!STRUCTURE.includes(keyword) && !NOTES.test(keyword)) dropped.add(keyword);
  }
  return kept;
}

function contentsOf(schema: JsonObject, conversion: Conversion, place: Place): JsonObject {
  const { items, properties, additionalProperties: others } = schema;
  const contents: JsonObject = {};
  // Beside `prefixItems` or `patternProperties`, which are dropped, these two would cover more than they did.
  if (isJsonObject(items) && !schema.prefixItems) contents.items = convert(items, conversion, place);
  else if (Array.isArray(items)) conversion.dropped.add("items");

  const members = membersOf(properties);
  const kept = members.filter(([name]) => name !== "__proto__" && name.isWellFormed());
  const inner = (name: string): Place => ({ ...place, name, description: undefined });
  if (kept.length > 0) {
    contents.properties = Object.fromEntries(
      kept.map(([name, member]) => [name, convert(member, conversion, inner(name))]),
    );
  }
  if (kept.length < members.length) conversion.dropped.add("a member whose name a policy cannot hold");
  else if (!schema.patternProperties && (others === false || membersOf(others).length > 0)) {
    contents.additionalProperties = others && convert(others, conversion, inner(""));
  }
  return contents;
}

/** The declared types, or those that the other keywords imply. */
function typesOf(schema: JsonObject): unknown[] {
  const values = "const" in schema ? [schema.const] : listOf(schema.enum);
  const implied = schema.properties ? ["object"] : schema.items ? ["array"] : values.map(typeOfValue);
  const types = schema.type === undefined ? implied : [schema.type].flat();
  if (types.length === 0 || !types.every((type) => TYPES.includes(type as string))) return [];
  return schema.nullable === true ? [...types, "null"] : types;
}

/** A policy's type needs `type` at its top, which `anyOf` alone does not give. */
function unionOf(branches: JsonObject[]): JsonObject {
  if (branches.length === 0 || branches.some(({ type }) => type === undefined)) return {};
  const type = oneOrList(branches.flatMap((branch) => branch.type));
  const values = branches.map((branch) =>
    "const" in branch ? [branch.const] : branch.type === "null" ? [null] : branch.enum,
  );
  if (values.every(Array.isArray)) return { type, enum: [...new Set(values.flat())] };
  const [only, ...others] = branches.filter((branch) => branch.type !== "null");
  if (others.length === 0) return { ...only, type };
  return branches.every((branch) => Object.keys(branch).length === 1) ? { type } : { type, anyOf: branches };
}

function fits(type: JsonObject, value: unknown): boolean {
  try {
    parseJson(canonicalJson(value), MAX_DEPTH);
  } catch {
    // Too deep, or text or a number that a stored policy cannot hold.
    return false;
  }
  return "value" in compileType({ type: TYPES, ...type }).read(value);
}

function runsInLinearTime(pattern: string): boolean {
  try {
    return Boolean(compileSchemaPattern(pattern));
  } catch {
    return false;
  }
}

function typeOfValue(value: unknown): string {
  return value === null ? "null" : Array.isArray(value) ? "array" : typeof value;
}

function oneOrList(types: unknown[]): unknown {
  const distinct = [...new Set(types)];
  return distinct.length === 1 ? distinct[0] : distinct;
}
