import { readdirSync } from "node:fs";
import { Ajv2020 } from "ajv/dist/2020.js";
import { expect, it } from "vitest";
import { TASKS } from "../../src/protocol/catalogue.js";
import { payloadCheck, readSchema } from "../../src/protocol/schemas.js";

it("has only valid JSON Schemas in specs/", () => {
  const ajv = new Ajv2020();
  const files = readdirSync(new URL("../../specs", import.meta.url), { recursive: true });
  // The policy file's schema is generated, for editors.
  const schemas = files.filter((file) => file.endsWith(".schema.json") && file !== "policy.schema.json");

  expect(schemas).toContain("definitions.schema.json");
  expect(schemas.filter((file) => !ajv.validateSchema(readSchema(file)))).toEqual([]);
});

it("compiles the schema of every task", () => {
  for (const { schema } of Object.values(TASKS)) {
    expect(() => payloadCheck(schema)(null), schema).toThrow("payload must be object");
  }
});
