// A server with the tools, resources and prompts that the MCP conformance suite asks for by name.
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import * as mcp from "@modelcontextprotocol/sdk/types.js";

const text = (value) => ({ type: "text", text: typeof value === "string" ? value : JSON.stringify(value) });
const image = { type: "image", mimeType: "image/png", data: "AAAA" };
const resource = (uri = "test://inner") => ({
  type: "resource",
  resource: { uri, mimeType: "text/plain", text: "inside" },
});
const titled = ["value1", "value2"].map((value) => ({ const: value, title: value }));
const choice = { type: "string", enum: ["active", "inactive"] };

async function thrice(notify) {
  for (const step of [0, 50, 100]) await notify(step).then(() => sleep(20));
  return [text("done")];
}

async function ask({ sendRequest }, properties) {
  const params = { message: "Fill this in.", requestedSchema: { type: "object", properties } };
  return [text(await sendRequest({ method: "elicitation/create", params }, mcp.ElicitResultSchema))];
}

const TOOLS = {
  test_simple_text: () => [text("plain")],
  test_image_content: () => [image],
  test_audio_content: () => [{ type: "audio", mimeType: "audio/wav", data: "AAAA" }],
  test_embedded_resource: () => [resource()],
  test_multiple_content_types: () => [text("mixed"), image, resource()],
  test_error_handling: () => [text("broken")],
  test_tool_with_logging: ({ sendNotification }) =>
    thrice((data) => sendNotification({ method: "notifications/message", params: { level: "info", data } })),
  test_tool_with_progress: ({ sendNotification, _meta: { progressToken } }) =>
    thrice((progress) =>
      sendNotification({ method: "notifications/progress", params: { progressToken, progress, total: 100 } }),
    ),
  async test_sampling({ sendRequest }) {
    const params = { messages: [{ role: "user", content: text("Hello") }], maxTokens: 10 };
    return [text(await sendRequest({ method: "sampling/createMessage", params }, mcp.CreateMessageResultSchema))];
  },
  test_elicitation: (extra) => ask(extra, { username: { type: "string" }, email: { type: "string" } }),
  test_elicitation_sep1034_defaults: (extra) =>
    ask(extra, {
      name: { type: "string", default: "John Doe" },
      age: { type: "integer", default: 30 },
      score: { type: "number", default: 95.5 },
      status: { ...choice, default: "active" },
      verified: { type: "boolean", default: true },
    }),
  test_elicitation_sep1330_enums: (extra) =>
    ask(extra, {
      untitledSingle: choice,
      titledSingle: { type: "string", oneOf: titled },
      legacyEnum: { ...choice, enumNames: ["On", "Off"] },
      untitledMulti: { type: "array", items: choice },
      titledMulti: { type: "array", items: { anyOf: titled } },
    }),
};

const PROMPTS = {
  test_simple_prompt: () => text("plain"),
  test_prompt_with_arguments: text,
  test_prompt_with_embedded_resource: ({ resourceUri }) => resource(resourceUri),
  test_prompt_with_image: () => image,
};

const listed = (named, more) => Object.keys(named).map((name) => ({ name, description: name, ...more }));

export function conformanceServer() {
  const capabilities = { tools: {}, prompts: {}, resources: { subscribe: true }, logging: {}, completions: {} };
  const server = new Server({ name: "conformance", version: "1" }, { capabilities });
  const handlers = {
    ListTools: () => ({ tools: listed(TOOLS, { inputSchema: { type: "object" } }) }),
    CallTool: async ({ params: { name } }, extra) => ({
      content: await TOOLS[name](extra),
      isError: name === "test_error_handling",
    }),
    ListPrompts: () => ({ prompts: listed(PROMPTS) }),
    GetPrompt: ({ params }) => ({ messages: [{ role: "user", content: PROMPTS[params.name](params.arguments) }] }),
    ListResources: () => ({ resources: [{ uri: "test://static-text", name: "text", description: "text" }] }),
    ReadResource: ({ params: { uri } }) => ({
      contents: [
        uri.endsWith("binary")
          ? { uri, mimeType: "image/png", blob: "AAAA" }
          : { uri, mimeType: "text/plain", text: uri },
      ],
    }),
    Subscribe: () => ({}),
    Unsubscribe: () => ({}),
    Complete: () => ({ completion: { values: [] } }),
  };
  const schemas = { ...mcp };
  for (const [name, handle] of Object.entries(handlers))
    server.setRequestHandler(schemas[`${name}RequestSchema`], handle);
  return server;
}

if (process.argv[1] === fileURLToPath(import.meta.url)) await conformanceServer().connect(new StdioServerTransport());
