import { writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { z } from "zod";
import { durationSchema } from "../../src/crypto/duration.js";
import { InvalidFile, readYamlFile, UnreadableFile } from "../../src/policy/yaml-file.js";
import { scratch } from "../support/scratch.js";

const schema = z.strictObject({
  name: z.string().optional(),
  wait: durationSchema().optional(),
  people: z.array(z.strictObject({ did: z.string(), policies: z.array(z.string()).optional() })).optional(),
});
const file = join(scratch(), "file.yaml");
function read(content) {
  writeFileSync(file, content);
  return readYamlFile(file, schema);
}

describe("readYamlFile", () => {
  it.each(["", "\n\n", "# nothing yet\n"])("reads %j as an empty mapping", async (content) => {
    expect(await read(content)).toEqual({});
  });

  it("reads a file with a BOM and CRLF like a clean one", async () => {
    expect(await read("\ufeffname: |\r\n  a\r\n  b\r\nwait: 30m\r\n")).toEqual({ name: "a\nb\n", wait: 1_800_000 });
  });

  it("gives every problem a line and a fix, in the file's order", async () => {
    const error = await read("people:\n  - did: a\n    polices: [x]\n  - {}\nname: 3.10\n").catch((thrown) => thrown);
    expect(error.code).toBe("invalidFile");
    expect(error.message.split("\n")).toEqual([
      `${file}:3: unknown key "polices" in people[0]; did you mean "policies"?`,
      `${file}:4: people[1].did is missing; add it`,
      `${file}:5: name is read as the number 3.1; write it in quotes: "3.10"`,
    ]);
  });

  it("merges mappings: its own keys win, then the earlier mapping's", async () => {
    const text =
      "people:\n  - &a { did: a }\n  - &b { did: b, policies: [x] }\n  - { <<: [*a, *b] }\n  - { did: c, <<: *b }";
    expect((await read(text)).people.slice(2)).toEqual([
      { did: "a", policies: ["x"] },
      { did: "c", policies: ["x"] },
    ]);
  });

  it("places a problem in a merged key where that key is written", async () => {
    const error = await read("people:\n  - <<:\n      did: 1.10\n  - did: 2.0\n    <<: { did: b }").catch(
      (thrown) => thrown,
    );
    expect(error.problems.map(({ line, fix }) => [line, fix])).toEqual([
      [3, 'write it in quotes: "1.10"'],
      [4, 'write it in quotes: "2.0"'],
    ]);
  });

  const merges = [..."bcdefghijklm"].map(
    (name, i) => `${name}: &${name} { <<: [${Array(9).fill(`*${"abcdefghijkl"[i]}`)}] }`,
  );
  const bomb = [..."bcdefg"].map((name, i) => `${name}: &${name} [${Array(9).fill(`*${"abcdef"[i]}`)}]`).join("\n");
  it.each([
    ["an unrelated key", "\ncolour: red", /:2: unknown key "colour"; the keys here are name, wait, people/],
    ["a duration with no unit", "wait: 30", /:1: wait must be a duration/],
    ["a duration of nothing", "wait: 0s", /:1: wait must be a duration/],
    ["a key with no value", "people:\n  - did: a\n    policies:", /:3: people\[0\].policies has no value/],
    ["a repeated key", "name: a\nname: b", /:2: the key "name" appears twice/],
    ["a tab", "people:\n\t- did: a", /:2: .*indent with spaces/],
    ["a tab after a value", "people:\n  - did: a\n\tpolicies: [x]", /:3: .*indent with spaces/],
    ["a Markdown fence", "```yaml\nname: a\n```", /:1: this is a Markdown code fence/],
    ["a negation read as a tag", "\nname: !ok", /:2: .*starts with "!" in quotes/],
    ["a negation that YAML drops", "\nname: ! ok", /:2: YAML would drop the "!"/],
    ["an alias with no anchor", "\nname: *.read", /:2: there is no anchor named ".read"/],
    ["two documents", "name: a\n---\nname: b", /:2: the file holds more than one document/],
    ["a lone surrogate", 'name: "\\ud800"', /:1: .*surrogate/],
    ["a list", "- a", /:1: the file must be a mapping/],
    ["an alias bomb", `a: &a [x]\n${bomb}`, /aliases repeat/],
    ["a merge bomb", `a: &a { x: 1 }\n${merges.join("\n")}`, /aliases repeat/],
    ["a bomb of empty merges", `a: &a {}\n${merges.join("\n")}`, /aliases repeat/],
    ["too many merges", `people: [&a { did: a }${", { <<: *a }".repeat(101)}]`, /more than 100 times/],
    ["a mapping merged into itself", "people:\n  - &a { <<: *a }", /:2: \*a is inside the value it names/],
    ["a merge of text", "name: &a x\npeople:\n  - <<: *a", /:3: "<<" can merge only mappings/],
    ["a merge of nothing", "\n<<:", /:2: "<<" can merge only mappings/],
    ["two merge keys", "<<: {}\n<<: {}", /:2: .*appears twice; merge several mappings with/],
    ["deep nesting", `name: ${"[".repeat(20_000)}`, /nested too deeply/],
    ["UTF-16", Buffer.from("\ufeffname: a", "utf16le"), /not UTF-8; save it as UTF-8/],
    ["too large a file", `#${"x".repeat(1 << 20)}`, /larger than 1 MiB/],
  ])("refuses %s", async (_, content, message) => {
    await expect(read(content)).rejects.toThrow(message);
  });

  it("tells a file that cannot be opened from one that is wrong", async () => {
    await expect(readYamlFile(`${file}.absent`, schema)).rejects.toBeInstanceOf(UnreadableFile);
    await expect(read("x: 1")).rejects.not.toBeInstanceOf(UnreadableFile);
  });

  it("fails in no other way, whatever the text", async () => {
    const piece = fc.constantFrom(..."name|people|did|: |\n|  |- |[|]|{|}|&a |*a|!|'|\"|1|? |,|%|<<".split("|"));
    const refusesCleanly = fc.asyncProperty(fc.array(piece, { maxLength: 14 }), async (pieces) => {
      await read(pieces.join("")).catch((error) => expect(error).toBeInstanceOf(InvalidFile));
    });
    await fc.assert(refusesCleanly, { seed: 1, numRuns: 500 });
  });
});
