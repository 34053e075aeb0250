import { isJsonObject, type JsonObject } from "../../crypto/json.js";
import { type JsonSchema, subschemasOf } from "../../policy/types/json-schema.js";
import { invalidArgument } from "./arguments.js";
import { NumberLiteral } from "./exact-json.js";
import { PathResolver } from "./real-path.js";

/** The arguments, with each string that `declared` gives `format: path` replaced by where it really leads. */
export function resolvePaths(given: JsonObject, declared: JsonObject, root: string): JsonObject {
  const resolver = new PathResolver(root);
  const resolved = Object.entries(given).map(([name, value]) => {
    const schema = Object.hasOwn(declared, name) ? declared[name] : undefined;
    if (!isJsonObject(schema)) return [name, value];
    try {
      return [name, mapPaths(value, [schema], schema, (path) => resolver.resolve(path))];
    } catch (error) {
      throw invalidArgument(name, `holds a path that cannot be resolved (${(error as NodeJS.ErrnoException).code})`);
    }
  });
  return Object.fromEntries(resolved);
}

function mapPaths(value: unknown, schemas: unknown[], top: JsonSchema, change: (path: string) => string): unknown {
  const applying = withBranches(schemas, top);
  if (applying.length === 0 || value instanceof NumberLiteral) return value;
  const below = (inner: unknown, schemasIn: (schema: JsonSchema) => unknown[]): unknown =>
    mapPaths(inner, applying.flatMap(schemasIn), top, change);

  if (typeof value === "string") return applying.some(({ format }) => format === "path") ? change(value) : value;
  if (Array.isArray(value)) return value.map((item, index) => below(item, (schema) => ofItem(schema, index)));
  if (!isJsonObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([name, member]) => [name, below(member, (schema) => ofMember(schema, name))]),
  );
}

const valuesOf = (holder: unknown): unknown[] => Object.values(holder ?? {});

/** Every branch counts, whether or not the value takes it: a path that is resolved needlessly is still judged. */
function withBranches(schemas: unknown[], top: JsonSchema): JsonSchema[] {
  const found = new Set(schemas.filter(isJsonObject));
  for (const schema of found) {
    const listed = [schema.allOf, schema.anyOf, schema.oneOf, schema.dependentSchemas].flatMap(valuesOf);
    const referred = typeof schema.$ref === "string" ? referredTo(schema.$ref, top) : [];
    for (const branch of [...listed, schema.then, schema.else, ...referred])
      if (isJsonObject(branch)) found.add(branch);
  }
  return [...found];
}

function referredTo(ref: string, top: JsonSchema): JsonSchema[] {
  const escaped = (key: unknown): string => String(key).replaceAll("~", "~0").replaceAll("/", "~1");
  const named = [...subschemasOf(top)].filter(([{ $anchor, $id }, keys]) =>
    [["#", ...keys.map(escaped)].join("/"), `#${$anchor}`, $id].includes(decodeURIComponent(ref)),
  );
  if (named.length === 0) throw Object.assign(new Error(ref), { code: `the policy's $ref ${ref} is not followed` });
  return named.map(([schema]) => schema);
}

function ofItem({ prefixItems, items, contains, unevaluatedItems }: JsonSchema, index: number): unknown[] {
  return [valuesOf(prefixItems)[index] ?? items ?? unevaluatedItems, contains];
}

function ofMember(schema: JsonSchema, name: string): unknown[] {
  const { properties, patternProperties, additionalProperties, unevaluatedProperties } = schema;
  if (isJsonObject(properties) && Object.hasOwn(properties, name)) return [properties[name]];
  return [...valuesOf(patternProperties), additionalProperties ?? unevaluatedProperties];
}
