// An MCP server on the official SDK. It writes down each call that reaches it, in the file that its argument names.
import { appendFileSync } from "node:fs";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";

const tools = Array.from({ length: 14 }, (_, i) => ({ name: `tool-${i}`, inputSchema: { type: "object" } }));
const note = (value) => appendFileSync(process.argv[2], `${JSON.stringify(value)}\n`);
const server = new Server({ name: "treasury", version: "1" }, { capabilities: { tools: {} } });

server.setRequestHandler(ListToolsRequestSchema, ({ params }) =>
  params?.cursor === "page 2" ? { tools: tools.slice(8) } : { tools: tools.slice(0, 8), nextCursor: "page 2" },
);

server.setRequestHandler(CallToolRequestSchema, async ({ params }, { signal, sendNotification }) => {
  note(params);
  const { act } = params.arguments ?? {};
  if (act === "exit") process.exit(3);
  if (act === "throw") throw new Error("The tool broke.");
  if (act === "hang")
    await new Promise((resolve) => signal.addEventListener("abort", resolve)).then(() => note("cancelled"));
  if (act === "talk") {
    const { progressToken } = params._meta;
    await sendNotification({ method: "notifications/progress", params: { progressToken, progress: 1 } });
    await server.ping();
  }
  const text = JSON.stringify(act === "env" ? process.env : (params.arguments ?? {}));
  return { content: [{ type: "text", text }], isError: act === "decline" };
});

await server.connect(new StdioServerTransport());
