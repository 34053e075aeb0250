import { existsSync, mkdirSync, readFileSync, realpathSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { beforeAll, describe, expect, it } from "vitest";
import { admitExpert, gateUnder } from "../../examples/example-gate.js";
import { binary } from "../../support/cli.js";
import { expectReports, lastAttempt, review } from "../../support/enforcement.js";
import { newKey } from "../../support/mcp.js";
import { scratch } from "../../support/scratch.js";
import { canIsolate, runClaudeCode } from "./real-claude-code.js";

if (!canIsolate) console.warn("Skipping the tests with Claude Code: they need `unshare -rn` and `ip`.");

describe.runIf(canIsolate)("the real Claude Code, with the printed settings and the coding example", () => {
  const root = realpathSync(scratch());
  const at = (path) => join(root, path);
  const write = (path, text) => {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text);
  };
  let gate, key, settings;

  beforeAll(async () => {
    write(at(".env"), "password=hunter2");
    write(at("src/app.ts"), "start(password)");
    symlinkSync("../.env", at("src/link"));
    gate = await gateUnder("policies/coding-agent");
    write(gate.policyFile, readFileSync(gate.policyFile, "utf8").replaceAll("/workspace", root));
    await gate.serve();
    key = await newKey();
    await admitExpert(gate, gate.newAgent(key.signer), (prompt) => prompt.replaceAll(root, "/workspace"));
    const flags = ["--url", gate.url, "--key", key.file, "--relying-party-key", gate.relyingPartyKey];
    settings = (await binary(["hook", "claude-code", ...flags, "--print-settings"])).stdout;
  });

  /** By default the user agrees to everything, so that each refusal is the hook's. */
  function session(steps, { pasted = settings, userAgrees = () => true } = {}) {
    const home = scratch();
    write(join(home, ".claude/settings.json"), pasted);
    const canUseTool = async (_name, input) =>
      userAgrees() ? { behavior: "allow", updatedInput: input } : { behavior: "deny", message: "The user says no." };
    const tools = ["Read", "Write", "Edit", "Glob", "Grep", "Bash"];
    return runClaudeCode(steps, { home, cwd: root, gateUrl: gate.url, tools, canUseTool });
  }
  const expectExecution = async (execution) =>
    expectReports(gate, await lastAttempt(gate, key.signer.did), { enforcement: "succeeded", execution });

  it("reads, searches and edits source, and the gate hears of it", async () => {
    const results = await session([
      ["Read", { file_path: "src/app.ts" }],
      ["Glob", { pattern: "**/*.ts" }],
      ["Grep", { pattern: "password", type: "ts", path: ".", output_mode: "content" }],
      ["Bash", { command: "ls" }],
      ["Write", { file_path: at("test/big.ts"), content: "x".repeat(300_000) }],
      ["Edit", { file_path: at("src/app.ts"), old_string: "start", new_string: "begin" }],
    ]);
    expect(results.map(({ isError, text }) => isError && text)).toEqual(Array(6).fill(false));
    expect(results[2].text).toMatch(/^\S*src\/app.ts:1:start\(password\)$/);
    expect(readFileSync(at("test/big.ts"))).toHaveLength(300_000);
    expect(readFileSync(at("src/app.ts"), "utf8")).toBe("begin(password)");
    await expectExecution("succeeded");
  });

  it("keeps secrets closed and writes in their folders, and tells the model why", async () => {
    const cases = [
      ["Read", { file_path: at(".env") }, "Secrets are closed"],
      ["Read", { file_path: at("src/link") }, "Secrets are closed"],
      ["Read", { file_path: "~/.claude/settings.json" }, "Stay within"],
      ["Grep", { pattern: "password", output_mode: "content" }, "one kind of source file"],
      ["Grep", { pattern: "password", type: "ts", path: "src/link", output_mode: "content" }, "Secrets are closed"],
      ["Read", { file_path: at(".env /") }, "white space"],
      ["Glob", { pattern: "**/*.json", path: "~" }, `${root}/~`],
      ["Bash", { command: "ls; cat .env" }, "A supervisor must approve"],
      ["Write", { file_path: at("Makefile"), content: "" }, "Write only under"],
    ];
    const results = await session(cases);
    expect(results).toEqual(cases.map(([, , why]) => ({ isError: true, text: expect.stringContaining(why) })));
    expect(JSON.stringify(results)).not.toContain("hunter2");
    expect(existsSync(at("Makefile"))).toBe(false);
  });

  it("runs an unlisted command once, after a supervisor approves it", async () => {
    const call = ["Bash", { command: "echo ran >> log.txt" }];
    const approved = ([{ text }]) => review(gate, /dec-[\w-]+/.exec(text)[0]).then(() => call);
    const results = await session([call, approved, call]);
    expect(results.map(({ isError }) => isError)).toEqual([true, false, true]);
    expect(readFileSync(at("log.txt"), "utf8")).toBe("ran\n");
  });

  it("leaves the user the last word, and closes a declined call", async () => {
    const edit = ["Edit", { file_path: at("src/app.ts"), old_string: "password", new_string: "declined" }];
    const results = await session([["Read", { file_path: at("src/app.ts") }], edit], { userAgrees: () => false });
    expect(results[1].text).toContain("The user says no.");
    await expectExecution("unknown");
  });

  it("reports a command that fails, and lets it be run again", async () => {
    const results = await session(Array(2).fill(["Bash", { command: "git status" }]));
    expect(results).toEqual(Array(2).fill({ isError: true, text: expect.stringContaining("Exit code") }));
    await expectExecution("failed");
  });

  const blocked = [["Write", { file_path: at("src/blocked.ts"), content: "" }]];

  it.each([
    ["Node is missing", (text) => text.replaceAll(process.execPath, at("no-node"))],
    ["the program is missing", (text) => text.replaceAll("main.js", "gone.js")],
    ["a flag is wrong", (text) => text.replaceAll("--url", "--uri")],
  ])("runs no tool when %s, even in a version with no onFailure", async (_name, spoil) => {
    const pasted = spoil(settings).replace(/,\s*"onFailure": "block"/, "");
    expect(await session(blocked, { pasted })).toMatchObject([{ isError: true }]);
    expect(existsSync(at("src/blocked.ts"))).toBe(false);
  });

  it("runs no tool with the gate down", async () => {
    await gate.stop();
    const results = await session([...blocked, ["Read", { file_path: at("src/app.ts") }]]);
    expect(results).toEqual(Array(2).fill({ isError: true, text: expect.stringContaining("gave no decision") }));
    expect(existsSync(at("src/blocked.ts"))).toBe(false);
  });
});
