import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { connect, createServer as createRelay } from "node:net";
import { join } from "node:path";
import { pipeline } from "node:stream";
import { json } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { query } from "@anthropic-ai/claude-agent-sdk";
import { scratch } from "../../support/scratch.js";

const LOOPBACK_ONLY = fileURLToPath(new URL("loopback-only.mjs", import.meta.url));
const PATH = "/usr/sbin:/usr/bin:/sbin:/bin";
const MODEL_PORT = 900;

/** Claude Code is run only where it can be cut off from every network. */
export const canIsolate =
  spawnSync("unshare", ["-rn", "ip", "link", "set", "lo", "up"], { env: { PATH } }).status === 0;

/** One reply of the Messages API: a tool call, or with none the end of the turn. */
function eventsOf(model, id, [name, input] = []) {
  const usage = { input_tokens: 1, output_tokens: 1 };
  const [block, delta] = name
    ? [
        { type: "tool_use", id, name, input: {} },
        { type: "input_json_delta", partial_json: JSON.stringify(input) },
      ]
    : [
        { type: "text", text: "" },
        { type: "text_delta", text: "Done." },
      ];
  const message = { id: `msg_${id}`, type: "message", role: "assistant", model, content: [], usage };
  return [
    { type: "message_start", message },
    { type: "content_block_start", index: 0, content_block: block },
    { type: "content_block_delta", index: 0, delta },
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason: name ? "tool_use" : "end_turn" }, usage },
    { type: "message_stop" },
  ];
}

/** A model that makes the given calls, one a turn, and notes what it is told of each. */
function scriptedModel(steps, results) {
  return createServer(async (request, response) => {
    if (!/^\/v1\/messages(\?|$)/.test(request.url)) return response.writeHead(404).end();
    const { messages, tools, model } = await json(request);
    for (const { type, content, is_error, tool_use_id } of messages.flatMap((message) => message.content)) {
      if (type !== "tool_result") continue;
      const text = typeof content === "string" ? content : JSON.stringify(content);
      results[tool_use_id.split("_")[1]] = { isError: is_error === true, text };
    }
    const step = tools?.length ? steps[results.length] : undefined;
    const call = typeof step === "function" ? await step(results) : step;
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const event of eventsOf(model, `toolu_${results.length}_${crypto.randomUUID()}`, call))
      response.write(`event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
    response.end();
  });
}

/**
 * Runs the real Claude Code with a home of its own, able to reach only the scripted model and the gate. A step is
 * `[tool, input]`, or a function from the results so far to that. Resolves to the results, each `{isError, text}`.
 */
export async function runClaudeCode(steps, { home, gateUrl, ...options }) {
  const results = [];
  const [sockets, { port }] = [scratch(), new URL(gateUrl)];
  const routes = { [MODEL_PORT]: join(sockets, "model"), [port]: join(sockets, "gate") };
  const model = scriptedModel(steps, results).listen(routes[MODEL_PORT]);
  const relay = createRelay((socket) => pipeline(socket, connect(port, "127.0.0.1"), socket, () => {}));
  await Promise.all([once(model, "listening"), once(relay.listen(routes[port]), "listening")]);
  const env = {
    PATH,
    HOME: home,
    TMPDIR: home,
    ANTHROPIC_BASE_URL: `http://127.0.0.1:${MODEL_PORT}`,
    ANTHROPIC_API_KEY: "unused",
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
  };
  const spawnClaudeCodeProcess = ({ command, args, ...spawning }) =>
    spawn("unshare", ["-rn", process.execPath, LOOPBACK_ONLY, JSON.stringify(routes), command, ...args], {
      ...spawning,
      stdio: ["pipe", "pipe", "inherit"],
    });
  try {
    const all = { env, spawnClaudeCodeProcess, settingSources: ["user"], permissionMode: "default", ...options };
    for await (const _message of query({ prompt: "Do the work.", options: all }));
    return results;
  } finally {
    model.close().closeAllConnections();
    relay.close();
  }
}
