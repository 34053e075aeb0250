import { readFileSync } from "node:fs";
import { Ajv2020, type ErrorObject, type SchemaObject, type ValidateFunction } from "ajv/dist/2020.js";
import formats from "ajv-formats";
import { malformed } from "./errors.js";

const SPECS = new URL("../../specs/", import.meta.url);

export function readSchema(path: string): SchemaObject {
  return JSON.parse(readFileSync(new URL(path, SPECS), "utf8"));
}

// The tests check specs/ against the meta-schema, which is slow to compile.
const ajv = new Ajv2020({
  schemas: [readSchema("definitions.schema.json")],
  keywords: ["$anchor"],
  discriminator: true,
  validateSchema: false,
});
formats.default(ajv, ["date-time", "uri-reference"]);

/**
 * A check of payloads against a schema in specs/. `#response` after the path selects the reply's shape.
 * The schema is read now and compiled on first use, to start quickly.
 */
export function payloadCheck(schema: string): (payload: unknown) => void {
  const [path = "", anchor] = schema.split("#");
  const definition = readSchema(path);
  if (!ajv.schemas[definition.$id as string]) ajv.addSchema(definition);
  let validate: ValidateFunction | undefined;
  return (payload) => {
    validate ??= ajv.getSchema(`${definition.$id}${anchor ? `#${anchor}` : ""}`) as ValidateFunction;
    if (!validate(payload)) throw malformed(`${validate.errors?.map(describe).join("; ")}.`);
  };
}

function describe({ instancePath, message, params }: ErrorObject): string {
  const named = params.additionalProperty ?? params.allowedValues?.join(", ");
  return `payload${instancePath.replaceAll("/", ".")} ${message}${named ? ` (${named})` : ""}`;
}
