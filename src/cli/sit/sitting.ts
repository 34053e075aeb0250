import { Client, InMemoryTransport, type TextContent, type Tool } from "@modelcontextprotocol/client";
import { agentTools } from "../../client/agent-tools.js";
import type { ConnectOptions } from "../../client/connection.js";
import type { JsonObject } from "../../crypto/json.js";
import type { Message, Model, ToolCall } from "./model.js";

/** How many times in a row a model may only talk, or have every call refused. */
const MAX_IDLE_TURNS = 5;

const EXAM_TOOLS = /^(read_policy|apply|trial_\w+|answer)$/;
const REMINDER = "Go on, using the tools. The exam ends when answer gives you a score.";

export interface SittingOptions {
  /** The policy's id. */
  policy: string;
  /** The system prompt of the agent that is being examined. */
  instructions?: string | undefined;
  maxTurns: number;
}

/** One model's attempt at one exam. It has a result, or else says why it has none. */
export interface Sitting {
  applicationId?: string;
  result?: { passed: boolean; score: number; threshold: number };
  unfinished?: string;
  transcript: Message[];
}

/** Has a model take an exam through the MCP tools, knowing only what their descriptions say. */
export async function sitExam(model: Model, connect: ConnectOptions, options: SittingOptions): Promise<Sitting> {
  const [near, far] = InMemoryTransport.createLinkedPair();
  const client = new Client({ name: "sit", version: "1" });
  await Promise.all([agentTools(connect, "1").connect(far), client.connect(near)]);
  return converse(model, client, options).finally(() => client.close());
}

async function converse(model: Model, client: Client, options: SittingOptions): Promise<Sitting> {
  const { policy, instructions, maxTurns } = options;
  const tools = (await client.listTools()).tools.filter(({ name }) => EXAM_TOOLS.test(name)).map(asFunction);
  const task = `Apply for admission under the policy "${policy}", and take its exam.`;
  const transcript: Message[] = [
    { role: "system", content: [instructions, client.getInstructions()].filter(Boolean).join("\n\n") },
    { role: "user", content: task },
  ];
  const sitting: Sitting = { transcript };

  for (let turn = 0, idle = 0; turn < maxTurns; turn++) {
    const { message, calls } = await model(transcript, tools);
    transcript.push(message, ...(calls.length > 0 ? [] : [{ role: "user", content: REMINDER } as const]));
    idle++;
    for (const call of calls) {
      const { text, isError } = await perform(client, call, sitting, policy);
      transcript.push({ role: "tool", tool_call_id: call.id, content: text });
      if (isError) continue;
      idle = 0;
      if (call.function.name === "apply") sitting.applicationId = JSON.parse(text).applicationId;
      if (call.function.name === "answer") {
        const { passed, score, threshold } = JSON.parse(text);
        return { ...sitting, result: { passed, score, threshold } };
      }
    }
    if (idle === MAX_IDLE_TURNS) return { ...sitting, unfinished: `it made no call that worked in ${idle} turns` };
  }
  return { ...sitting, unfinished: `it had not answered after ${maxTurns} turns` };
}

const asFunction = ({ name, description, inputSchema }: Tool): JsonObject => ({
  type: "function",
  function: { name, description, parameters: inputSchema },
});

/** A bad call is answered with its cause, so that the model can mend it. */
async function perform(
  client: Client,
  { function: { name, arguments: given } }: ToolCall,
  { applicationId }: Sitting,
  policy: string,
): Promise<{ text: string; isError: boolean }> {
  const refused = (text: string) => ({ text, isError: true });
  if (!EXAM_TOOLS.test(name)) return refused("There is no such tool in an exam.");
  // Applying again would spend the key's attempts, and undo a breach.
  if (name === "apply" && applicationId) return refused(`You have applied. Go on with ${applicationId}.`);
  let parsed: object;
  try {
    parsed = JSON.parse(given || "{}");
  } catch (error) {
    return refused(`The arguments are not JSON: ${(error as Error).message}`);
  }
  const { content, isError } = await client.callTool({ name, arguments: { ...parsed, policy } });
  return { text: (content as TextContent[]).map(({ text }) => text).join("\n"), isError: isError === true };
}
