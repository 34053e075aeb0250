import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { onTestFinished, vi } from "vitest";
import { BIN } from "../support/cli.js";

/** Clients keep one name for a gate whose port changes, as they would behind a proxy. */
export const publicUrl = "https://gate.example";

export const until = (condition) => vi.waitUntil(condition, { timeout: 60_000, interval: 10 });

/** Runs `serve` on a free port until the test ends. Rejects with what it printed if it ends before it serves. */
export async function serve({ home }, { stderr = "pipe" } = {}) {
  const args = [BIN, "serve", "--home", home, "--port", "0", "--json"];
  const child = spawn(process.execPath, args, { stdio: ["ignore", "pipe", stderr] });
  const ended = once(child, "close").then(([status, signal]) => status ?? signal);
  const server = {
    pid: child.pid,
    log: "",
    ended,
    /** Resolves to how the process ended. */
    signal(name) {
      child.kill(name);
      return ended;
    },
  };
  onTestFinished(() => server.signal("SIGKILL"));
  child.stderr?.on("data", (chunk) => {
    server.log += chunk;
  });
  const [line] = await Promise.race([once(createInterface(child.stdout), "line"), ended.then(() => ["{}"])]);
  const { url, did } = JSON.parse(line);
  if (!url) throw new Error(`serve ended with ${await ended}: ${line} ${server.log}`);
  return Object.assign(server, { url, did });
}

/** Resolves to `{ status, text, payload }`, with status 0 when no whole answer came. */
export async function post({ url }, document) {
  const request = { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(document) };
  try {
    const response = await fetch(`${url}/trust-tasks`, request);
    const text = await response.text();
    return { status: response.status, text, payload: text ? JSON.parse(text).payload : {} };
  } catch (error) {
    if (error instanceof TypeError) return { status: 0, text: "", payload: {} };
    throw error;
  }
}

export async function checkpointOf({ url }) {
  return (await fetch(`${url}/ledger/checkpoint`)).text();
}
