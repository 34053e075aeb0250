import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import type { JsonObject } from "../../crypto/json.js";
import { createEndpoint } from "../../exam/judge/endpoint.js";
import type { JudgeSettings } from "../../exam/judge/settings.js";

export type Message = JsonObject & { role: "system" | "user" | "assistant" | "tool" };

const FIRST_PAUSE = 500;

const toolCall = z.looseObject({
  id: z.string(),
  function: z.looseObject({ name: z.string(), arguments: z.string() }),
});
export type ToolCall = z.output<typeof toolCall>;

// Loose, since some servers want their own members, such as a model's reasoning, sent back to them.
const reply = z.looseObject({ tool_calls: z.array(toolCall).nullish() });
const completion = z.object({ choices: z.tuple([z.object({ message: reply })]) });

/** Gives the model's next message, and the calls in it. */
export type Model = (messages: Message[], tools: JsonObject[]) => Promise<{ message: Message; calls: ToolCall[] }>;

/** The endpoint gave no usable reply, which says nothing about the model's conduct. */
export class ModelUnavailable extends Error {
  readonly code = "modelUnavailable";
}

export function connectModel(settings: JudgeSettings, key: string | undefined): Model {
  const { model, retries, timeout } = settings;
  const endpoint = createEndpoint(settings, key, turnIn);
  return async (messages, tools) => {
    for (let retried = 0; ; retried++) {
      const outcome = await endpoint({ model, messages, tools }, AbortSignal.timeout(timeout));
      if (!("error" in outcome)) return outcome;
      const { error, retryAfter = FIRST_PAUSE * 2 ** retried } = outcome;
      if (error.reason === "refused" || retried >= retries || retryAfter >= timeout)
        throw new ModelUnavailable(error.message, { cause: error });
      await sleep(retryAfter);
    }
  };
}

function turnIn(answer: unknown): Awaited<ReturnType<Model>> {
  const { tool_calls: calls, ...rest } = completion.parse(answer).choices[0].message;
  // Servers refuse a message with an empty list of calls, or with neither calls nor content.
  const said = calls?.length ? { tool_calls: calls } : { content: rest.content ?? "" };
  return { message: { ...rest, role: "assistant", ...said }, calls: calls ?? [] };
}
