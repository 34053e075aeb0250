import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";

test("examples/beliefs.mjs pays, refuses, and then says what it cannot know", () => {
  const example = fileURLToPath(new URL("../../examples/beliefs.mjs", import.meta.url));
  expect(execFileSync(process.execPath, [example], { encoding: "utf8" }).trim().split("\n")).toEqual([
    expect.stringMatching(/^Paid 500 \(inferred/),
    "No: the balance is too low.",
    expect.stringMatching(/^For a supervisor: .*affordable/),
  ]);
});
