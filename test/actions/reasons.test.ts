import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { REASONS } from "../../src/protocol/reasons.js";

it("documents every reason in one table, in the order of the checks", () => {
  const page = readFileSync(new URL("../../docs/actions.md", import.meta.url), "utf8");
  const [, table] = /## Reasons\n(.*?)\n## /s.exec(page);
  const documented = [...table.matchAll(/^\| `(\w+)`/gm)].map(([, reason]) => reason);
  expect(documented).toEqual(Object.values(REASONS).flat());
});
