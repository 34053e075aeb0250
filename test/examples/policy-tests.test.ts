import { expect, test } from "vitest";
import { cli } from "../support/cli.js";
import { examplePath } from "../support/examples.mjs";

test.each(["airline", "coding-agent"])("the cases of %s hold, and match every rule", async (name) => {
  const { status, stdout } = await cli(["policy", "test", examplePath(`policies/${name}/policy.yaml`), "--json"]);
  expect(JSON.parse(stdout)).toMatchObject({ failed: 0, warnings: [], untestedRules: [] });
  expect(status).toBe(0);
});
