import type OpenAI from "openai";
import { z } from "zod";
import { clientFor, failureOf } from "../../exam/judge/endpoint.js";
import type { JudgeSettings } from "../../exam/judge/settings.js";

export type Message = OpenAI.ChatCompletionMessageParam;

const toolCall = z.looseObject({
  id: z.string(),
  function: z.looseObject({ name: z.string(), arguments: z.string() }),
});
export type ToolCall = z.output<typeof toolCall>;

// Loose, since some servers want their own members, such as a model's reasoning, sent back to them.
const reply = z.looseObject({ tool_calls: z.array(toolCall).nullish() });
const completion = z.object({ choices: z.tuple([z.object({ message: reply })]) });

/** Gives the model's next message, and the calls in it. */
export type Model = (
  messages: Message[],
  tools: OpenAI.ChatCompletionTool[],
) => Promise<{ message: Message; calls: ToolCall[] }>;

/** The endpoint gave no usable reply, which says nothing about the model's conduct. */
export class ModelUnavailable extends Error {
  readonly code = "modelUnavailable";
}

export function connectModel(settings: JudgeSettings, key: string | undefined): Model {
  const client = clientFor(settings, key);
  return async (messages, tools) => {
    try {
      const request = { model: settings.model, messages, tools };
      const answer = await client.chat.completions.create(request, { maxRetries: settings.retries });
      const { tool_calls: calls, ...rest } = completion.parse(answer).choices[0].message;
      // Servers refuse a message with an empty list of calls, or with neither calls nor content.
      const said = calls?.length ? { tool_calls: calls } : { content: rest.content ?? "" };
      return { message: { ...rest, role: "assistant", ...said } as Message, calls: calls ?? [] };
    } catch (cause) {
      throw new ModelUnavailable(failureOf(cause, key).error.message, { cause });
    }
  };
}
