import { type ChildProcess, type ChildProcessByStdio, spawn } from "node:child_process";
import { once } from "node:events";
import type { Readable, Writable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { GRACE, withinGrace } from "./upstream.js";

const HAS_PROCESS_GROUPS = process.platform !== "win32";

export type ServerProcess = ChildProcessByStdio<Writable, Readable, Readable | null>;

/** Starts a stdio MCP server in a process group of its own, so that one behind a shell script or npx can be stopped. */
export async function startServer(
  [command = "", ...args]: string[],
  stderr: "inherit" | "pipe",
): Promise<ServerProcess> {
  // The server is not told where the keys are, nor which gate they open.
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^ADMISSION_GATE_/i.test(name)));
  const server = spawn(command, args, {
    env,
    stdio: ["pipe", "pipe", stderr],
    detached: HAS_PROCESS_GROUPS,
  }) as ServerProcess;
  await once(server, "spawn").catch(({ code }: NodeJS.ErrnoException) => {
    throw Object.assign(new Error(`${command} could not be started (${code})`), { code });
  });
  // A server that has stopped reading is noticed when it exits.
  server.stdin.on("error", () => {});
  return server;
}

/**
 * The order that MCP asks for: close its input, then SIGTERM, then SIGKILL. The signals go to all that it started.
 * Resolves to its exit status.
 */
export async function stopServer(server: ServerProcess): Promise<number> {
  const hasEnded = server.exitCode !== null || server.signalCode !== null;
  const exited = hasEnded ? Promise.resolve() : once(server, "exit");
  server.stdin.end();
  await withinGrace(exited);
  const wasKilledByAnother = server.signalCode !== null;
  signalAll(server, "SIGTERM");
  for (const until = performance.now() + GRACE; signalAll(server, 0) && performance.now() < until; ) await sleep(20);
  signalAll(server, "SIGKILL");
  await exited;
  return server.exitCode ?? (wasKilledByAnother ? 1 : 0);
}

/** False when no process is left. */
function signalAll({ pid }: ChildProcess, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill((pid as number) * (HAS_PROCESS_GROUPS ? -1 : 1), signal);
  } catch {
    return false;
  }
}
