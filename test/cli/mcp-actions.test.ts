import { writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, it } from "vitest";
import { actionsOf } from "../../src/cli/policy/mcp-actions.js";
import { MCP_STARTER_PROSE, mcpStarterPolicy } from "../../src/cli/policy/mcp-starter.js";
import { openPolicy } from "../../src/policy/load.js";
import { compileType } from "../../src/policy/types/value-type.js";
import { scratch } from "../support/scratch.js";

const string = { type: "string" };
const $defs = {
  "a/b c": { type: "integer", minimum: 1 },
  Node: { type: "object", properties: { next: { $ref: "#/$defs/Node" } } },
  Loop: { $ref: "#/$defs/Loop" },
};
const toolWith = (properties, name = "t") => ({ name, inputSchema: { type: "object", properties, $defs } });
const actionWith = (...args) => actionsOf([toolWith(...args)], "").actions[0];

const folder = scratch();
writeFileSync(join(folder, "policy.md"), MCP_STARTER_PROSE);

/** Checks that a policy loads with each type exactly as it was converted. */
async function expectToLoad(action) {
  writeFileSync(join(folder, "policy.yaml"), mcpStarterPolicy("t", [action], []));
  const { value, warnings } = await openPolicy(join(folder, "policy.yaml"));
  expect(warnings).toEqual([]);
  for (const { name, type } of action.params) {
    const loaded = compileType(value.definition.actions.t.params[name]);
    expect(loaded.schema).toEqual(JSON.parse(JSON.stringify(type)));
    expect(() => loaded.read("x")).not.toThrow();
  }
}

it.each(
  [
    [
      { $ref: "#/$defs/a~1b%20c", title: "N" },
      { type: "integer", minimum: 1 },
    ],
    [
      { anyOf: [{ ...string, maxLength: 3 }, { type: "null" }], default: null },
      { type: ["string", "null"], maxLength: 3, default: null },
    ],
    [{ anyOf: [{ enum: ["a"] }, { type: "null" }] }, { type: ["string", "null"], enum: ["a", null] }],
    [{ oneOf: [{ const: "a" }, { const: 1 }] }, { type: ["string", "number"], enum: ["a", 1] }],
    [
      { anyOf: [string, { items: string }] },
      { type: ["string", "array"], anyOf: [string, { type: "array", items: string }] },
    ],
    [{ ...string, nullable: true }, { type: ["string", "null"] }],
    [
      {
        allOf: [
          { properties: { a: string }, required: ["a"] },
          { properties: { b: {} }, required: ["b"] },
        ],
      },
      { type: "object", properties: { a: string, b: {} }, required: ["a", "b"] },
    ],
    [{ $ref: "#/$defs/Node" }, { type: "object", properties: { next: { type: "object" } } }, /recursive/],
    [{ ...string, pattern: "^(?!a)" }, string, /pattern/],
    [{ type: "number", exclusiveMinimum: true, not: {} }, { type: "number" }, /exclusiveMinimum.*not/],
    [{ ...string, default: 1 }, string, /default/],
    [{ type: "array", prefixItems: [{ type: "number" }], items: string }, { type: "array" }, /prefixItems/],
    [
      { type: "object", patternProperties: { a: {} }, additionalProperties: false },
      { type: "object" },
      /patternProperties/,
    ],
    [{ description: "Anything." }, undefined, /the parameter p, which has no type/],
    [{ $ref: "#/$defs/Loop" }, undefined, /no type/],
    [{ $ref: "other.json#/$defs/Node" }, undefined, /no type/],
  ].map(([schema, type, note = /^$/]) => [schema, type, note]),
)("converts %j", async (schema, type, note) => {
  const action = actionWith({ p: schema });
  expect(action.params[0]?.type).toEqual(type);
  expect(action.leftOut.join()).toMatch(note);
  await expectToLoad(action);
});

it.each([
  [true, "t", { repoPath: string }],
  [true, "t", { cwd: { anyOf: [string, { type: "null" }], default: "." } }],
  [true, "t", { input: { ...string, description: "The absolute path of the image." } }],
  [true, "t", { input: { ...string, format: "file-path" } }],
  [true, "t", { edits: { items: { properties: { file_path: string } } } }],
  [true, "copy_file", { source: string }],
  [false, "translate", { source: string }],
  [false, "t", { xpath: string }],
  [false, "t", { json_path: string }],
  [false, "t", { path: { ...string, description: "Relative to the vault." } }],
  [false, "t", { path: string, owner: string }],
  [false, "t", { dir: { ...string, enum: ["asc", "desc"] } }],
])("suggests a path: %s, for %s with %j", async (isPath, name, properties) => {
  expect(actionWith(properties, name).params[0].hasPath).toBe(isPath);
  await expectToLoad(actionWith(properties));
});

it("cuts short a schema whose references multiply", () => {
  const next = (i) => ({ $ref: `#/$defs/${i + 1}` });
  const levels = Array.from({ length: 40 }, (_, i) => ({
    type: "object",
    properties: Object.fromEntries([..."abcdefgh"].map((name) => [name, next(i)])),
  }));
  const { actions } = actionsOf([{ name: "t", inputSchema: { properties: { p: next(0) }, $defs: levels } }], "");
  expect(actions[0].leftOut.join()).toContain("very large schema");
});

it("writes a policy that loads, whatever the schema", async () => {
  const junk = fc.oneof(fc.jsonValue({ maxDepth: 2 }), fc.string({ unit: "binary" }), fc.constant("\ud800"));
  const name = fc.constantFrom("a", "path", "type", "$ref", "<<", "__proto__", "constructor", "010", "a, b", "");
  const type = fc.constantFrom("string", "integer", "object", "array", "null", "float", ["string", "null"], []);
  const { schema } = fc.letrec((tie) => {
    const inner = fc.oneof({ maxDepth: 3 }, junk, tie("schema"), tie("schema"));
    const keyword = fc.oneof(
      fc.tuple(fc.constant("type"), type),
      fc.tuple(fc.constant("$ref"), fc.constantFrom("#", "#/$defs/Node", "#/properties/a", "#/%")),
      fc.tuple(fc.constant("properties"), fc.dictionary(name, inner, { maxKeys: 2 })),
      fc.tuple(fc.constantFrom("items", "additionalProperties"), inner),
      fc.tuple(fc.constantFrom("anyOf", "oneOf", "allOf", "enum", "required"), fc.array(inner, { maxLength: 2 })),
      fc.tuple(fc.constantFrom("default", "const", "pattern", "format", "minimum", "maxLength", "description"), junk),
    );
    return {
      schema: fc
        .tuple(type, fc.array(keyword, { maxLength: 3 }))
        .map(([type, pairs]) => ({ type, ...Object.fromEntries(pairs) })),
    };
  });
  const loads = fc.asyncProperty(schema, schema, (a, path) =>
    expectToLoad(actionWith(JSON.parse(JSON.stringify({ a, path })))),
  );
  await fc.assert(loads, { seed: 1, numRuns: 100 });
});
