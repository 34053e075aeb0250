import { mkdirSync, realpathSync, symlinkSync, writeFileSync } from "node:fs";
import { beforeAll, expect, test } from "vitest";
import { resolvePaths } from "../../../src/enforce/tools/paths.js";
import { scratch } from "../../support/scratch.js";

const PATH = { type: "string", format: "path" };
let root;
const resolved = (value, schema = PATH) => resolvePaths({ value }, { value: schema }, root).value;

beforeAll(() => {
  root = realpathSync(scratch());
  mkdirSync(`${root}/src`);
  mkdirSync(`${root}/private/keys`, { recursive: true });
  writeFileSync(`${root}/.env`, "");
  const links = {
    link: "../.env",
    keys: `${root}/private/keys`,
    dangling: "../private/new",
    chain: "link",
    loop: "loop",
  };
  for (const [name, target] of Object.entries(links)) symlinkSync(target, `${root}/src/${name}`);
  for (const name of ["LINK", "caf\u00e9", "\u00c5", "\u212b"]) symlinkSync("../.env", `${root}/src/${name}`);
  symlinkSync(Buffer.of(0xff), `${root}/src/undecodable`);
});

test.each([
  ["src/new/file", "src/new/file"],
  ["src/link", ".env"],
  ["src/LIN\u212a", ".env"],
  ["src/cafe\u0301", ".env"],
  ["src/chain", ".env"],
  ["src/dangling", "private/new"],
  ["src/keys/new", "private/keys/new"],
  ["src/keys/../x", "private/x"],
  ["src/absent/../link", ".env"],
  ["./src//link/", ".env"],
])("%s leads to %s", (path, real) => {
  expect([resolved(path), resolved(`${root}/${path}`)]).toEqual([`${root}/${real}`, `${root}/${real}`]);
});

test.each(["src/loop", "src/link ", "src/link /", "src/A\u030a", "src/undecodable", "src/a\0b", "a/".repeat(3000)])(
  "%.20j cannot be resolved",
  (path) => {
    expect(() => resolved(path)).toThrow(/params\.value holds a path that cannot be resolved/);
  },
);

test.each([
  [{ items: PATH }, ["P", "P"]],
  [{ prefixItems: [{}, PATH] }, ["src/link", "P"]],
  [{ properties: { to: PATH } }, { to: "P", note: "src/link" }],
  [
    { properties: { note: {} }, additionalProperties: PATH },
    { to: "P", note: "src/link" },
  ],
  [{ anyOf: [{ type: "null" }, PATH] }, "P"],
  [{ $defs: { file: PATH }, items: { $ref: "#/$defs/file" } }, ["P"]],
  [{ properties: { to: PATH, next: { $ref: "#" } } }, { next: { next: { to: "P" } } }],
])("paths are found under %j", (schema, shape) => {
  const filled = (path) => JSON.parse(JSON.stringify(shape).replaceAll('"P"', JSON.stringify(path)));
  expect(resolved(filled("src/link"), schema)).toEqual(filled(`${root}/.env`));
});

test("one call's paths have a limit in all", () => {
  expect(() => resolved(Array(6).fill("./".repeat(2000)), { items: PATH })).toThrow(/over 10000 parts/);
});
