import type { ErrorObject } from "ajv";
import { bounded } from "../../signals/input.js";
import { type Budget, MAX_STEPS, withinBudget } from "../cel/budget.js";
import type { DeclaredType } from "../schema.js";
import { type JsonSchema, jsonSchemaOf, subschemasOf } from "./json-schema.js";
import { compileSchema, FORMATS, type SchemaCheck } from "./validator.js";

/** A value as rules see it, or what is wrong with it. `place` is empty, or leads to a member: `.items[2]`. */
export type Reading = { value: unknown } | { place: string; problem: string };

/** The declared type of a parameter or a signal. */
export interface ValueType {
  schema: JsonSchema;
  /** Fills in defaults and normalises paths, in a copy. */
  read(value: unknown): Reading;
}

const TOO_COSTLY = {
  place: "",
  problem: `is too large to check: its type needs more than ${MAX_STEPS.toLocaleString("en")} steps`,
};

const KINDS: Record<string, string> = { integer: "a whole number", array: "a list", object: "an object", null: "null" };

export function compileType(type: DeclaredType): ValueType {
  const schema = jsonSchemaOf(type);
  if (Array.isArray(type)) return simple(schema, (value) => type.includes(value as string), oneOf(type));
  if (type === "number") return simple(schema, Number.isFinite, kindOf(type));
  if (typeof type === "string") return simple(schema, (value) => typeof value === type, kindOf(type));

  const rewrites = [...subschemasOf(schema)].some(([inner]) => "default" in inner || inner.format === "path");
  let compiled: SchemaCheck | undefined;
  const read = (value: unknown, budget: Budget): Reading => {
    compiled ??= compileSchema(schema);
    const first = compiled(rewrites ? structuredClone(value) : value, budget);
    // The result is checked as well, or "/srv/../etc" would pass for a path that matches "^/srv/".
    const result = rewrites && "value" in first ? compiled(first.value, budget) : first;
    return "value" in result ? result : describe(result.error);
  };
  return { schema, read: (value) => withinBudget((budget) => read(value, budget)) ?? TOO_COSTLY };
}

function simple(schema: JsonSchema, fits: (value: unknown) => boolean, problem: string): ValueType {
  return { schema, read: (value) => (fits(value) ? { value } : { place: "", problem }) };
}

const oneOf = (values: unknown[]): string =>
  `must be one of ${values.map((value) => (typeof value === "string" ? value : JSON.stringify(value))).join(", ")}`;

const kindOf = (type: string | string[]): string =>
  `must be ${[type]
    .flat()
    .map((name) => KINDS[name] ?? `a ${name}`)
    .join(" or ")}`;

function describe(error: ErrorObject): Reading {
  const { instancePath, params } = error;
  const steps = instancePath.split("/").slice(1);
  const member: string | undefined = params.missingProperty ?? params.additionalProperty;
  const place = [...steps, ...(member ? [member] : [])].map((step) => (/^\d+$/.test(step) ? `[${step}]` : `.${step}`));
  return { place: bounded(place.join("")), problem: problemOf(error) };
}

function problemOf({ keyword, schema, message = "does not fit its type" }: ErrorObject): string {
  switch (keyword) {
    case "type":
      return kindOf(schema as string);
    case "enum":
      return oneOf(schema as unknown[]);
    case "const":
      return `must be ${JSON.stringify(schema)}`;
    case "format":
      return `must be ${FORMATS.get(schema as string)?.description}`;
    case "multipleOf":
      return `must be a multiple of ${schema}`;
    case "uniqueItems":
      return "must not repeat an item";
    case "required":
      return "is missing";
    case "additionalProperties":
      return "is not allowed";
    default:
      return message.replace("NOT", "not");
  }
}
