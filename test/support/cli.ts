import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import pLimit from "p-limit";
import { vi } from "vitest";
import { run } from "../../src/cli/program.js";

export const BIN = fileURLToPath(new URL("../../dist/cli/main.js", import.meta.url));

/** These commands take over a process's signals or standard input. */
const NEED_A_PROCESS = ["serve", "start", "demo", "proxy", "mcp"];

/** A process has one working folder, environment and exit status, so its commands take turns. */
const oneAtATime = pLimit(1);

/**
 * Runs a command in this process, and resolves to `{ status, stdout, stderr }`. The options are `cwd` and `env`.
 * Use `binary` for commands that must overlap, and for what only a real process shows.
 */
export function cli(args, options = {}) {
  return NEED_A_PROCESS.includes(args[0]) ? binary(args, options) : oneAtATime(runHere, args, options);
}

/** Runs the built command in a process of its own, which takes a second or two. The options are `execFile`'s. */
export function binary(args, options = {}) {
  return new Promise((resolve) => {
    execFile(process.execPath, [BIN, ...args], { maxBuffer: 1 << 28, ...options }, (error, stdout, stderr) =>
      resolve({ status: error?.code ?? error?.signal ?? 0, stdout, stderr }),
    );
  });
}

async function runHere(args, { cwd = process.cwd(), env = process.env }) {
  const before = { cwd: process.cwd(), env: process.env };
  process.chdir(cwd);
  process.env = { ...env };
  const output = { stdout: "", stderr: "" };
  const spies = Object.keys(output).map((stream) =>
    vi.spyOn(process[stream], "write").mockImplementation((text) => {
      output[stream] += text;
      return true;
    }),
  );
  try {
    await run(args.map(String));
    return { status: process.exitCode ?? 0, ...output };
  } finally {
    for (const spy of spies) spy.mockRestore();
    process.exitCode = undefined;
    process.env = before.env;
    process.chdir(before.cwd);
  }
}
