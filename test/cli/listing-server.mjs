// An MCP server on the official SDK. Its argument names a JSON file that says what it lists and how it misbehaves.
import { readFileSync, writeFileSync } from "node:fs";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";

const { name = "Test server", pages, fault } = JSON.parse(readFileSync(process.argv[2], "utf8"));
writeFileSync(`${process.argv[2]}.pid`, String(process.pid));
const server = new Server({ name, version: "1" }, { capabilities: pages ? { tools: {} } : {} });

if (pages) {
  server.setRequestHandler(ListToolsRequestSchema, ({ params }) => {
    if (fault === "throw") throw new Error("No \u001b[31mtoken.");
    if (fault === "hang") return new Promise(() => {});
    const page = Number(params?.cursor ?? 0);
    const next = fault === "loop" ? "0" : page + 1 < pages.length ? String(page + 1) : undefined;
    return { tools: pages[page], nextCursor: next };
  });
}
if (fault === "hang") {
  process.on("SIGTERM", () => {});
  setTimeout(() => {}, 60_000);
}
await server.connect(new StdioServerTransport());
