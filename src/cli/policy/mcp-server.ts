import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { z } from "zod";
import { SECOND } from "../../crypto/time.js";
import { UsageError } from "../output.js";

const MAX_TOOLS = 2000;
const MAX_STDERR = 1000;
const GRACE = SECOND;
const HAS_PROCESS_GROUPS = process.platform !== "win32";

/** One deadline covers the whole listing, in place of the SDK's minute for each request. */
const NO_TIMEOUT = { timeout: 2 ** 31 - 1 };

/** Looser than the SDK's, which refuses a whole page for one odd tool. */
const toolsPage = z.object({ tools: z.array(z.unknown()), nextCursor: z.string().nullish() });

export interface ServerListing {
  name: string;
  tools: unknown[];
}

export class McpServerError extends Error {
  readonly code = "mcpServerFailed";
}

/** Starts a stdio MCP server, reads all of its tools, and stops it. No tool is called. */
export async function listTools([command = "", ...args]: string[], timeout: number): Promise<ServerListing> {
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^ADMISSION_GATE_/i.test(name)));
  // The SDK's own client transport would stop a shell script or npx, and leave the server behind it running.
  const server = spawn(command, args, { env, detached: HAS_PROCESS_GROUPS });
  await once(server, "spawn").catch(({ code }: NodeJS.ErrnoException) => {
    throw new UsageError(`${command} could not be started (${code})`);
  });
  let stderr = "";
  server.stderr.setEncoding("utf8").on("data", (text: string) => {
    stderr = (stderr + text).slice(-MAX_STDERR);
  });
  // A server that has stopped reading is noticed when it exits.
  server.stdin.on("error", () => {});

  const client = new Client({ name: "admission-gate", version: "1" });
  const finished = new AbortController();
  const { signal } = finished;
  const fail = (why: string): Promise<never> => Promise.reject(new McpServerError(why));
  try {
    return await Promise.race([
      // The framing is the same in both directions, and this transport takes any pair of streams.
      client.connect(new StdioServerTransport(server.stdout, server.stdin), NO_TIMEOUT).then(() => read(client)),
      once(server, "close", { signal }).then(([status, by]) =>
        fail(`ended (${by ?? `status ${status}`}) before it listed its tools`),
      ),
      sleep(timeout, 0, { signal }).then(() =>
        fail(`did not list its tools in ${timeout / SECOND}s; check that it serves MCP on stdio, or raise --timeout`),
      ),
      ...["SIGINT", "SIGTERM", "SIGHUP"].map((name) =>
        once(process, name, { signal }).then(() => fail(`was stopped by ${name}`)),
      ),
    ]);
  } catch (cause) {
    const why = cause instanceof McpServerError ? cause.message : `could not list its tools: ${summaryOf(cause)}`;
    const said = stderr.trim() && `\nIts standard error ends:\n${stderr.trim().replace(/^/gm, "  │ ")}`;
    throw new McpServerError(`Nothing was written: the server ${why}.${said}`, { cause });
  } finally {
    await client.close();
    await stop(server);
    finished.abort();
  }
}

async function read(client: Client): Promise<ServerListing> {
  const tools: unknown[] = [];
  const cursors = new Set<string>();
  let cursor: string | undefined;
  while (client.getServerCapabilities()?.tools) {
    const page = await client.request({ method: "tools/list", params: { cursor } }, toolsPage, NO_TIMEOUT);
    if (tools.length + page.tools.length > MAX_TOOLS) throw new McpServerError(`has more than ${MAX_TOOLS} tools`);
    tools.push(...page.tools);
    if (!page.nextCursor) break;
    cursor = page.nextCursor;
    if (cursors.has(cursor)) throw new McpServerError("gives the same page of tools again and again");
    cursors.add(cursor);
  }
  if (tools.length === 0) throw new McpServerError("has no tools");
  return { name: client.getServerVersion()?.name ?? "", tools };
}

function summaryOf(error: unknown): string {
  const message = error instanceof z.core.$ZodError ? z.prettifyError(error) : (error as Error).message;
  return message.replace(/\s+/g, " ").slice(0, 300);
}

/** Closes its input, as MCP asks, and then signals it together with every process that it started. */
async function stop(server: ChildProcess): Promise<void> {
  const hasEnded = server.exitCode !== null || server.signalCode !== null;
  const exited = hasEnded ? Promise.resolve() : once(server, "exit");
  server.stdin?.end();
  for (const signal of ["SIGTERM", "SIGKILL"] as const) {
    await Promise.race([exited, sleep(GRACE, 0, { ref: false })]);
    try {
      process.kill((server.pid as number) * (HAS_PROCESS_GROUPS ? -1 : 1), signal);
    } catch {
      // No process is left.
      break;
    }
  }
  server.stdout?.destroy();
  server.stderr?.destroy();
}
