import { RE2JSException } from "re2js";
import type { PolicyDefinition } from "../definition.js";
import { didYouMean, type Fault, type Path } from "../problems.js";
import type { DeclaredType } from "../schema.js";
import { jsonSchemaOf } from "../types/json-schema.js";
import { schemaValidator } from "../types/validator.js";
import { compileType } from "../types/value-type.js";

/** The declared type of a parameter or a signal, with its place in the file. */
export interface Declaration {
  label: string;
  path: Path;
  type: DeclaredType;
}

export function declarationsOf({ actions, signals }: PolicyDefinition): Declaration[] {
  const ofParams = Object.entries(actions).flatMap(([operation, { params }]) =>
    Object.entries(params).map(([name, type]) => ({
      label: `parameter "${name}" of ${operation}`,
      path: ["actions", operation, "params", name],
      type,
    })),
  );
  const ofSignals = Object.entries(signals).flatMap(([name, { type }]) =>
    type ? [{ label: `signal "${name}"`, path: ["signals", name, "type"], type }] : [],
  );
  return [...ofParams, ...ofSignals];
}

export function* typeFaults(definition: PolicyDefinition): Generator<Fault> {
  for (const { label, path, type } of declarationsOf(definition)) {
    const problem = typeof type === "string" || Array.isArray(type) ? undefined : schemaProblem(type);
    if (problem) yield { path, message: `the type of ${label} ${problem}` };
  }
  for (const [operation, { params, optional = [] }] of Object.entries(definition.actions)) {
    for (const name of optional.filter((each) => !Object.hasOwn(params, each))) {
      const fix = didYouMean(name, Object.keys(params)) ?? "declare it under params";
      yield { path: ["actions", operation, "optional"], message: `${operation} has no parameter "${name}"`, fix };
    }
  }
}

function schemaProblem(type: DeclaredType): string | undefined {
  const schema = jsonSchemaOf(type);
  const validator = schemaValidator();
  if (!validator.validateSchema(schema)) {
    const [{ instancePath = "", message, params } = { message: "", params: {} }] = validator.errors ?? [];
    const allowed = "allowedValues" in params ? `must be one of ${params.allowedValues.join(", ")}` : message;
    return `is not a valid JSON Schema: ${instancePath.slice(1).replaceAll("/", ".")} ${allowed}`;
  }
  // Ajv's validator for such a schema returns a promise, which would pass for true.
  if ("$async" in schema) return "may not use $async";
  try {
    const reading = compileType(type).read(schema.default ?? null);
    if (!("default" in schema) || "value" in reading) return undefined;
    return `does not allow its own default, which${reading.place && ` at ${reading.place}`} ${reading.problem}`;
  } catch (error) {
    const { message } = error as Error;
    return error instanceof RE2JSException
      ? `has a pattern that RE2 cannot run: ${message}`
      : `cannot be used: ${message}`;
  }
}
