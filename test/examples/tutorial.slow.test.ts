import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import MarkdownIt from "markdown-it";
import { expect, onTestFinished, test } from "vitest";
import { freePort } from "../faults/postgres-programs.js";
import { scratch } from "../support/scratch.js";

const CHECKOUT = fileURLToPath(new URL("../..", import.meta.url));

/** What the page has its reader copy from earlier output. */
const PLACEHOLDERS = {
  APPLICATION_ID: /app-[0-9a-z]{28}/,
  ESCALATION_ID: /dec-[0-9a-z]{28}(?= +waiting)/,
  GATE_DID: /(?<=serving at \S+\n)did:key:\w+/,
};

/** Each `sh` block, with the output that a `text` block after it promises. */
function stepsOf(page) {
  const blocks = new MarkdownIt().parse(page, {}).filter(({ type }) => type === "fence");
  expect(new Set(blocks.map(({ info }) => info))).toEqual(new Set(["sh", "text"]));
  return blocks.flatMap(({ info, content }, index) => {
    const next = blocks[index + 1];
    return info === "sh" ? [{ commands: content, promised: next?.info === "text" ? next.content : "" }] : [];
  });
}

/** The lines must come in order, with any others between them. An ellipsis stands for any part of a line. */
function patternOf(promised) {
  const literal = promised.trim().replace(/[$()*+.?[\\\]^{|}]/g, "\\$&");
  return new RegExp(literal.replaceAll("\n", "[^]*").replaceAll("…", ".*"));
}

/** One bash, as in a reader's terminal. `type` resolves to what a block printed, with a line for each command that failed. */
function openTerminal(folder) {
  const env = { PATH: process.env.PATH, HOME: folder, TMPDIR: folder };
  const shell = spawn("bash", ["-O", "expand_aliases"], { cwd: CHECKOUT, env, detached: true });
  const exited = once(shell, "exit");
  onTestFinished(async () => {
    // The whole group, since a test that fails leaves the gate running.
    process.kill(-shell.pid, "SIGKILL");
    await exited;
  });
  const lines = createInterface(shell.stdout)[Symbol.asyncIterator]();
  shell.stdin.write(`exec 2>&1; trap 'echo "@failed $? $BASH_COMMAND"' ERR\n`);
  return async function type(commands) {
    shell.stdin.write(`{\n${commands}} < /dev/null\necho; echo @done\n`);
    let output = "";
    for (let line = await lines.next(); line.value !== "@done"; line = await lines.next()) {
      if (line.done) throw new Error(`the shell ended:\n${output}`);
      output += `${line.value}\n`;
    }
    return output;
  };
}

test("the tutorial's commands do what its page says", { timeout: 600_000 }, async () => {
  const page = readFileSync(join(CHECKOUT, "docs/tutorial.md"), "utf8").replaceAll("8080", String(await freePort()));
  const type = openTerminal(scratch());

  let seen = "";
  for (const { commands, promised } of stepsOf(page)) {
    const typed = commands.replace(/\b[A-Z]+_D?ID\b/g, (name) => PLACEHOLDERS[name]?.exec(seen)?.[0] ?? name);
    const output = await type(typed);
    const context = `${typed}\n${output}`;
    expect(output, context).toMatch(patternOf(promised));
    // Only a tool call may fail, and only by being refused.
    expect(output, context).not.toMatch(/^@failed (?!1 node '.*call\.mjs')/m);
    seen += output;
  }

  expect(seen.match(/^@failed/gm)).toHaveLength(3);
  expect(seen).not.toContain("hunter2");
  expect(await type("cat project/notes.md project/server.js\n")).toBe("Ship on Friday.start()\n");
});
