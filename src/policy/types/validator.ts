import type { ErrorObject, FuncKeywordDefinition, SchemaValidateFunction } from "ajv";
import { Ajv2020 } from "ajv/dist/2020.js";
import { RE2JS } from "re2js";
import { canonicalJson, isJsonObject } from "../../crypto/json.js";
import { type Budget, weightOf } from "../cel/budget.js";
import { remainder } from "../cel/numbers.js";
import { normalisePath } from "../cel/paths.js";
import { stepsToMatch } from "../cel/patterns.js";
import { parseInstant } from "../cel/time.js";
import { type JsonSchema, subschemasOf } from "./json-schema.js";

/** The formats that are checked. Any other is a note for the reader, as JSON Schema says. */
export const FORMATS = new Map<string, { fits(text: string): boolean; description: string }>([
  ["path", { fits: (text) => normalisePath(text) !== undefined, description: "an absolute path" }],
  ["date-time", { fits: (text) => parseInstant(text) !== undefined, description: "an RFC 3339 time" }],
  ["date", { fits: (text) => parseInstant(`${text}T00:00:00Z`) !== undefined, description: "a date, as 2030-01-31" }],
  ["uri", { fits: (text) => URL.canParse(text), description: "a URL" }],
  ["email", { fits: (text) => /^[^\s@,;<>()"\\]+@[^\s@,;<>()"\\]+$/.test(text), description: "one email address" }],
  ["uuid", { fits: (text) => /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i.test(text), description: "a UUID" }],
]);

/** Throws if RE2 cannot run it, as with a look-ahead. */
export const compileSchemaPattern = (pattern: string): RE2JS => RE2JS.compile(RE2JS.translateRegExp(pattern));

/** That of the check which is running. Ajv passes no context to a pattern, and a check never waits. */
let budget: Budget | undefined;

/** Added to every subschema, since one that refers to itself can visit a small value exponentially often. */
const METER: FuncKeywordDefinition = {
  keyword: "$meter",
  before: "$ref",
  validate(_: unknown, value: unknown) {
    budget?.spend(1 + weightOf(isJsonObject(value) ? Object.keys(value) : value));
    return true;
  },
};

function hasNoRepeats(items: unknown[]): boolean {
  const texts = items.map(canonicalJson);
  for (const text of texts) budget?.spend(weightOf(text));
  return new Set(texts).size === texts.length;
}

const checkFormat: SchemaValidateFunction = (format: string, text: string, _parent, place) => {
  if (format !== "path") return FORMATS.get(format)?.fits(text) ?? true;
  const path = normalisePath(text);
  // Under `propertyNames` the text is a key, and not the value at this place.
  if (path !== undefined && place?.parentData[place.parentDataProperty] === text) {
    place.parentData[place.parentDataProperty] = path;
  }
  return path !== undefined;
};

/** Ajv's own backtrack in formats, divide in binary, and compare every pair of items. */
const REPLACED_KEYWORDS: FuncKeywordDefinition[] = [
  { keyword: "format", type: "string", validate: checkFormat },
  { keyword: "multipleOf", type: "number", validate: (unit: number, value: number) => remainder(value, unit) === 0 },
  {
    keyword: "uniqueItems",
    type: "array",
    validate: (unique: boolean, items: unknown[]) => !unique || hasNoRepeats(items),
  },
];

let shared: Ajv2020 | undefined;

export function schemaValidator(): Ajv2020 {
  if (shared) return shared;
  shared = new Ajv2020({
    strict: false,
    logger: false,
    verbose: true,
    useDefaults: true,
    ownProperties: true,
    addUsedSchema: false,
    validateSchema: false,
    strictNumbers: true,
    code: { regExp: Object.assign((pattern: string) => keyed(pattern), { code: "re2js" }) },
  });
  for (const definition of REPLACED_KEYWORDS) shared.removeKeyword(definition.keyword as string).addKeyword(definition);
  return shared.addKeyword(METER);
}

/** Fills in defaults and normalises paths, in the value that it is given. Throws `OverBudget`. */
export type SchemaCheck = (value: unknown, budget: Budget) => { value: unknown } | { error: ErrorObject };

export function compileSchema(schema: JsonSchema): SchemaCheck {
  // Without an id, `$ref: "#"` names nothing.
  const metered = { $id: "urn:admission-gate:type", ...structuredClone(schema) };
  for (const [inner] of [...subschemasOf(metered)]) inner.$meter = true;
  const validate = schemaValidator().compile(metered);
  return (value, given) => {
    const holder = [value];
    const place = { instancePath: "", parentData: holder, parentDataProperty: 0, rootData: holder, dynamicAnchors: {} };
    budget = given;
    try {
      return validate(value, place) ? { value: holder[0] } : { error: validate.errors?.[0] as ErrorObject };
    } finally {
      budget = undefined;
    }
  };
}

/** Ajv tells patterns apart by their `toString`. */
function keyed(pattern: string): { test(text: string): boolean; toString(): string } {
  const compiled = compileSchemaPattern(pattern);
  const test = (text: string): boolean => {
    budget?.spend(stepsToMatch(compiled, text.length, "written"));
    return compiled.test(text);
  };
  return { test, toString: () => pattern };
}
