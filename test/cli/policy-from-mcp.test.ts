import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { describe, expect, it, vi } from "vitest";
import { parse } from "yaml";
import { HIDDEN_CHARACTER } from "../../src/views/visible-text.js";
import { BIN, cli } from "../support/cli.js";
import { scratch } from "../support/scratch.js";

const FILESYSTEM = fileURLToPath(
  new URL("../../node_modules/@modelcontextprotocol/server-filesystem/dist/index.js", import.meta.url),
);
const LISTING = fileURLToPath(new URL("listing-server.mjs", import.meta.url));
const tool = (name, rest) => ({ name, inputSchema: { type: "object" }, ...rest });

function server(behaviour) {
  const file = join(scratch(), "server.json");
  writeFileSync(file, JSON.stringify(behaviour));
  const pid = () => Number(readFileSync(`${file}.pid`, "utf8"));
  return { command: [process.execPath, LISTING, file], pid };
}

/** A process that nobody has collected yet counts as ended. */
async function isRunning(pid) {
  const ps = spawn("ps", ["-o", "stat=", "-p", String(pid)]);
  return /^\s*[^Z\s]/.test((await ps.stdout.toArray()).join(""));
}

async function starter(command, ...options) {
  const cwd = scratch();
  const result = await cli(["policy", "new", "--json", ...options, "--from-mcp", "--", ...command], { cwd });
  expect(result.stderr).toBe("");
  const printed = JSON.parse(result.stdout);
  const file = join(cwd, printed.files[0]);
  const report = JSON.parse((await cli(["policy", "check", file, "--json"])).stdout);
  expect(report).toMatchObject({
    sound: true,
    errors: [],
    warnings: [{ fix: expect.stringMatching(/^add scenarios/) }],
  });
  expect((await cli(["policy", "test", file])).stdout).toBe("1 case passed.\n");
  const text = readFileSync(file, "utf8");
  return { printed, text, policy: parse(text) };
}

describe("policy new --from-mcp", () => {
  it("declares the filesystem server's tools, in a folder of the server's name", async () => {
    const { printed, policy, text } = await starter([process.execPath, FILESYSTEM, scratch()]);
    const path = { type: "string", format: "path" };
    expect(printed.files[0]).toBe(join("secure-filesystem-server", "policy.yaml"));
    expect(policy.undeclared).toBe("DENY");
    expect(policy.actions).toMatchObject({
      read_text_file: { reversible: true, params: { path, head: "number" }, optional: ["tail", "head"] },
      read_multiple_files: { params: { paths: { type: "array", items: path } } },
      write_file: { reversible: false, idempotent: true, params: { path, content: "string" } },
      move_file: { params: { source: path, destination: path } },
      search_files: { params: { pattern: "string" } },
    });
    expect(policy.actions.edit_file).not.toHaveProperty("idempotent");
    expect(policy.tiers[1].scope).not.toContain("write_file");
    expect(policy.tiers[2].scope).toEqual(Object.keys(policy.actions));
    expect(text).toMatch(/reversible: true # Suggested/);
  });

  it("reads every page, takes a folder and a prefix, and stops the server", async () => {
    const { command, pid } = server({ pages: [[tool("a"), tool("b")], [], [tool("c")]] });
    const { printed } = await starter([...command, "--json", "--"], "policies/Mine", "--prefix", "t.");
    expect(printed).toMatchObject({ id: "mine", operations: ["t.a", "t.b", "t.c"] });
    expect(await isRunning(pid())).toBe(false);
  });

  it("keeps a server's text as text, and says what it left out", async () => {
    const text = "yaml-language-server: $schema=x\nundeclared: ALLOW\r\u2028\u0085\u001b[2J\u202e\ud800 # &a";
    const properties = { "a b": { type: "string" }, on: { enum: [text.toWellFormed(), "010"], description: text } };
    const names = ["<<", "#x", "true", "1.10", "a:", "&b", "né"];
    const tools = [
      ...[...names, "two words", "all*", "__proto__", "a\u200b", "#x", ""].map((name) => tool(name)),
      tool("odd", { description: text, inputSchema: { properties }, annotations: { readOnlyHint: "yes" } }),
    ];
    const written = await starter(server({ name: "../../\u001b[1m up", pages: [tools] }).command);
    expect(written.printed.files[0]).toBe(join("1m-up", "policy.yaml"));
    expect(Object.keys(written.policy.actions)).toEqual([...names, "odd"]);
    expect(written.policy.actions.odd).toEqual({
      reversible: false,
      params: { on: { type: "string", enum: properties.on.enum } },
      optional: ["on"],
    });
    expect(written.text.match(HIDDEN_CHARACTER)).toBeNull();
    expect(written.text.match(/#\s*yaml-language-server/g)).toHaveLength(1);
    expect(written.text.match(/# Left out: /g)).toHaveLength(7);
    expect(written.text).toContain('# Left out: the tool "two words"');
  });

  const huge = Array.from({ length: 200 }, (_, i) =>
    tool(`t${i}`, { inputSchema: { properties: { p: { const: "x".repeat(6000) } } } }),
  );
  it.each([
    ["is not there", () => ["./no-such-server"], 2, /could not be started \(ENOENT\)/],
    ["exits", () => ["sh", "-c", "echo Set TOKEN. >&2; exit 3"], 1, /ended \(status 3\).*│ Set TOKEN\./s],
    ["answers with an error", () => server({ pages: [], fault: "throw" }).command, 1, /No <U\+001B>\[31mtoken/],
    ["lists no tools", () => server({ pages: [[]] }).command, 1, /has no tools/],
    ["does not offer tools", () => server({}).command, 1, /has no tools/],
    ["pages in a circle", () => server({ pages: [[tool("a")]], fault: "loop" }).command, 1, /the same page/],
    ["lists too many", () => server({ pages: [Array(2001).fill(tool("a"))] }).command, 1, /more than 2000 tools/],
    ["has no usable name", () => server({ pages: [[tool("a b")]] }).command, 1, /cannot declare the tool "a b"/],
    ["would overfill a policy", () => server({ pages: [huge] }).command, 1, /larger than 1 MiB/],
  ])("writes nothing if the server %s", async (_, command, status, message) => {
    const cwd = scratch();
    const result = await cli(["policy", "new", "--from-mcp", "--", ...command()], { cwd });
    expect(result).toMatchObject({ status, stderr: expect.stringMatching(message) });
    expect(readdirSync(cwd)).toEqual([]);
  });

  it("gives up on a server that never answers", async () => {
    const result = await cli(["policy", "new", "--timeout", "1s", "--from-mcp", "--", "sleep", "60"], {
      cwd: scratch(),
    });
    expect(result).toMatchObject({ status: 1, stderr: expect.stringContaining("did not list its tools in 1s") });
  });

  it("when interrupted, ends a server behind a shell script that ignores SIGTERM", async () => {
    const { command, pid } = server({ pages: [], fault: "hang" });
    const args = [BIN, "policy", "new", "--from-mcp", "--", "sh", "-c", '"$@"; true', "sh", ...command];
    const running = spawn(process.execPath, args, { cwd: scratch() });
    await vi.waitUntil(() => existsSync(`${command[2]}.pid`) && pid(), { timeout: 30_000 });
    running.kill("SIGINT");
    expect(await once(running, "exit")).toEqual([1, null]);
    await expect.poll(() => isRunning(pid())).toBe(false);
  });

  it.each([
    [[]],
    [["a", "b"]],
    [["--from-mcp"]],
    [["--from-mcp", "node", "x.js"]],
    [["a", "b", "--from-mcp", "--", "x"]],
  ])("refuses the call %j", async (args) => {
    const cwd = scratch();
    const result = await cli(["policy", "new", ...args], { cwd });
    expect([result.status, result.stderr.slice(0, 6), readdirSync(cwd)]).toEqual([2, "error:", []]);
  });
});
