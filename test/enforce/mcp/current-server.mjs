// An MCP server on the SDK that serves both the 2026-07-28 revision and earlier ones. `note` is told each tool that runs.
import { appendFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { fromJsonSchema, inputRequired, McpServer } from "@modelcontextprotocol/server";
import { InMemoryTaskStore, TasksExtension } from "@modelcontextprotocol/server/ext/tasks";
import { serveStdio } from "@modelcontextprotocol/server/stdio";

const store = new InMemoryTaskStore();
const inputSchema = fromJsonSchema({
  type: "object",
  properties: { region: { type: "string", "x-mcp-header": "Region" } },
});
const said = (value) => ({ content: [{ type: "text", text: JSON.stringify(value) }] });

export function currentServer(note) {
  const tasks = new TasksExtension(store);
  const server = new McpServer({ name: "current", version: "1" }, { extensions: [tasks] });
  const tools = {
    async pay(args, { mcpReq }) {
      note(args);
      const progressToken = mcpReq._meta?.progressToken;
      if (progressToken !== undefined)
        await mcpReq.notify({
          method: "notifications/progress",
          params: { progressToken, progress: 1, message: args.memo },
        });
      if (args.pause) await new Promise((resolve) => setTimeout(resolve, args.pause));
      return said(args);
    },
    confirm(args, { mcpReq }) {
      const round = Number(mcpReq.requestState() ?? 0);
      const sure = inputRequired.elicit({ message: "Sure?", requestedSchema: { type: "object", properties: {} } });
      if (round < 2) return inputRequired({ inputRequests: { sure }, requestState: String(round + 1) });
      note(args);
      return said(args);
    },
    async later({ isError }, context) {
      const task = await tasks.create(context);
      await store.handle(task.taskId).complete({ ...said("done"), isError });
      return task;
    },
    async hang(_args, { mcpReq }) {
      note("hanging");
      await new Promise((resolve) => mcpReq.signal.addEventListener("abort", resolve));
      note("cancelled");
      return said("cancelled");
    },
    pid: () => said(process.pid),
    wipe: () => said(note("wiped")),
  };
  for (const [name, run] of Object.entries(tools)) server.registerTool(name, { inputSchema }, run);
  return server;
}

if (process.argv[1] === fileURLToPath(import.meta.url))
  serveStdio(() => currentServer((value) => appendFileSync(process.argv[2], `${JSON.stringify(value)}\n`)));
