import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { parse } from "yaml";

const read = (path) => readFileSync(new URL(`../../${path}`, import.meta.url), "utf8");

test("the README's lines of policy are those of the example that it links", () => {
  const [, path, lines] = /\[a policy\]\((.+?)\).*?```yaml\n(.+?)```/s.exec(read("README.md"));
  const { history, rules } = parse(lines);
  expect(parse(read(path))).toMatchObject({
    history,
    rules: expect.arrayContaining(rules.map((rule) => expect.objectContaining(rule))),
  });
});
