import { readFileSync } from "node:fs";
import { compile } from "json-schema-to-typescript";
import { expect, it } from "vitest";
import { TASKS } from "../../src/protocol/catalogue.js";

const read = (path) => JSON.parse(readFileSync(new URL(`../../specs/${path}`, import.meta.url), "utf8"));
const SCALARS = ["Identifier", "Digest", "Timestamp", "Note", "ExtCritical"];

it("has payload types that match specs/", async () => {
  const shared = read("definitions.schema.json").$defs;
  const $defs = Object.fromEntries(Object.entries(shared).filter(([name]) => !SCALARS.includes(name)));
  const properties = {};
  for (const [name, { schema }] of Object.entries(TASKS)) {
    const { $schema, $id, title, anyOf, $defs: own, ...request } = read(schema.split("#")[0]);
    const { $anchor, ...response } = own.Response;
    const typeName = name === "counterSign" ? "Issue" : name[0].toUpperCase() + name.slice(1);
    const define = (part, shape) => {
      if (shape.$ref) return shape;
      $defs[typeName + part] = shape;
      return { $ref: `#/$defs/${typeName}${part}` };
    };
    const [sent, answered] = [define("Request", request), define("Response", response)];
    const pair =
      name === "counterSign"
        ? { request: answered, response: { tsType: "undefined" } }
        : { request: sent, response: answered };
    properties[name] = { properties: pair, required: ["request", "response"], additionalProperties: false };
  }
  const root = { $defs, properties, required: Object.keys(properties), additionalProperties: false };
  const local = JSON.parse(JSON.stringify(root), (_, node) => {
    if (!node?.$ref) return node;
    const name = node.$ref.split("/").at(-1);
    return SCALARS.includes(name) ? { ...shared[name], description: node.description } : { $ref: `#/$defs/${name}` };
  });
  const types = await compile(local, "Payloads", {
    bannerComment: "// Generated from specs/ by test/protocol/payloads.test.ts. Do not edit.",
    ignoreMinAndMaxItems: true,
    unreachableDefinitions: true,
  });
  const compact = types
    .replace(/^ *\* (This interface was referenced|via the `definition`|@m(in|ax)Items).*\n|^ *\*\n/gm, "")
    .replace(/^ *\/\*\*\n *\*\/\n/gm, "")
    .replace(/\/\*\*\n *\* (.*)\n *\*\//g, "/** $1 */");
  await expect(compact).toMatchFileSnapshot("../../src/protocol/payloads.ts");
});
