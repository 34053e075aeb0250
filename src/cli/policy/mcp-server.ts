import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { Client, SdkError, SdkErrorCode } from "@modelcontextprotocol/client";
import { StdioServerTransport } from "@modelcontextprotocol/server/stdio";
import { z } from "zod";
import { SECOND } from "../../crypto/time.js";
import { startServer, stopServer } from "../../enforce/mcp/upstream/server-process.js";

const MAX_TOOLS = 2000;
const MAX_STDERR = 1000;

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
export async function listTools(commandLine: string[], timeout: number): Promise<ServerListing> {
  const server = await startServer(commandLine, "pipe");
  let stderr = "";
  server.stderr?.setEncoding("utf8").on("data", (text: string) => {
    stderr = (stderr + text).slice(-MAX_STDERR);
  });

  const client = new Client({ name: "admission-gate", version: "1" });
  const finished = new AbortController();
  const { signal } = finished;
  const fail = (why: string): Promise<never> => Promise.reject(new McpServerError(why));
  const ended = once(server, "close", { signal }).then(([status, by]) =>
    fail(`ended (${by ?? `status ${status}`}) before it listed its tools`),
  );
  // How the server ended says more than that its output did.
  const explained = (error: unknown): Promise<never> =>
    error instanceof SdkError && error.code === SdkErrorCode.ConnectionClosed ? ended : Promise.reject(error);
  try {
    return await Promise.race([
      // The framing is the same in both directions, and this transport takes any pair of streams.
      client
        .connect(new StdioServerTransport(server.stdout, server.stdin), NO_TIMEOUT)
        .then(() => read(client))
        .catch(explained),
      ended,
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
    await stopServer(server);
    server.stdout.destroy();
    server.stderr?.destroy();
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
