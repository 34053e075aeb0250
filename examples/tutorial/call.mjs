// node call.mjs TOOL [ARGUMENTS_AS_JSON]
// Stands in for an MCP client in docs/tutorial.md: it starts the server in mcp.json, and calls one tool.
import { readFile } from "node:fs/promises";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

const [name, json = "{}"] = process.argv.slice(2);
const call = { name, arguments: JSON.parse(json) };
const [server] = Object.values(JSON.parse(await readFile("mcp.json", "utf8")).mcpServers);

const transport = new StdioClientTransport({ ...server, stderr: "pipe" });
let log = "";
transport.stderr.on("data", (text) => {
  log += text;
});

const client = new Client({ name: "tutorial", version: "1.0.0" });
try {
  await client.connect(transport);
  const { content, isError } = await client.callTool(call);
  for (const { text } of content) console.log(text);
  if (isError) process.exitCode = 1;
} catch (error) {
  console.error(`${log}${error.message}`);
  process.exitCode = 2;
} finally {
  await client.close();
}
