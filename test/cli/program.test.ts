import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { text } from "node:stream/consumers";
import { describe, expect, it } from "vitest";
import { programFor } from "../../src/cli/program.js";
import { BIN, binary, cli } from "../support/cli.js";
import { scratch } from "../support/scratch.js";

const NAMES = readdirSync(new URL("../../src/cli/commands", import.meta.url)).map((file) => file.replace(".ts", ""));

it("lists every command once, under the role that uses it", async () => {
  const { status, stdout } = await cli(["--help"]);
  const groups = [...stdout.matchAll(/^(.+):\n((?: {2}.*\n)+)/gm)];
  const listed = Object.fromEntries(groups.map(([, role, lines]) => [role, lines.match(/(?<=^ {2})\w+/gm)]));
  const { Options, Help, ...byRole } = listed;

  expect(status).toBe(0);
  expect(Object.keys(byRole)).toEqual(["Operator", "Policy author", "Agent", "Supervisor", "Relying party", "Auditor"]);
  expect(Object.values(byRole).flat().sort()).toEqual(NAMES.toSorted());
  expect(byRole.Supervisor).toContain("approve");
});

it("offers --json on every command", async () => {
  const without = [];
  for (const name of NAMES) {
    const command = (await programFor([name])).commands.find((command) => command.name() === name);
    const leaves = command.commands.length > 0 ? command.commands : [command];
    if (leaves.some(({ options }) => !options.some(({ long }) => long === "--json"))) without.push(name);
  }
  expect(without).toEqual([]);
});

it.each([["verify --help"], ["help verify"]])("gives a command's own options for %s", async (line) => {
  expect(await cli(line.split(" "))).toMatchObject({ status: 0, stdout: expect.stringContaining("--max-age") });
});

it("runs the first command named, when an argument names another", async () => {
  const { stdout } = await cli(["keygen", "audit", "--json"], { cwd: scratch() });
  expect(JSON.parse(stdout)).toMatchObject({ file: "audit" });
});

it.each([
  [[], "Operator:"],
  [["aply"], "Did you mean apply?"],
  [["constructor"], "unknown command"],
  [["keygen", "--jsno"], "unknown option"],
])("exits 2 on the wrong call %j", async (args, message) => {
  expect(await cli(args)).toEqual({ status: 2, stdout: "", stderr: expect.stringContaining(message) });
});

describe("the built command", () => {
  async function modulesLoadedBy(...args) {
    const { stderr } = await binary(args, { env: { NODE_DEBUG: "esm" } });
    const named = (pattern) => [...new Set(stderr.match(pattern))].sort();
    return {
      commands: named(/(?<=dist\/cli\/commands\/)\w+/g),
      packages: named(/(?<=node_modules\/)[\w@-]+/g),
    };
  }

  it("loads no command for --help, and otherwise only the one that is called", async () => {
    expect(await modulesLoadedBy("--help")).toEqual({ commands: [], packages: ["commander"] });
    expect((await modulesLoadedBy("help", "keygen")).commands).toEqual(["keygen"]);
  });

  it("exits with the status of a failure, and gives it as JSON when asked", async () => {
    const { status, stdout, stderr } = await binary(["keygen", scratch(), "--json"]);
    const { error } = JSON.parse(stdout);

    expect({ status, code: error.code }).toEqual({ status: 2, code: "keyExists" });
    expect(stderr).toBe(`admission-gate: ${error.message}\n`);
  });

  it("ends quietly when its reader closes the pipe", async () => {
    const child = spawn(process.execPath, [BIN, "--help"]);
    child.stdout.destroy();

    expect(await Promise.all([once(child, "exit"), text(child.stderr)])).toEqual([[0, null], ""]);
  });
});
