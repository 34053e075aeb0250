import { z } from "zod";
import { GraderUnavailable } from "../grader.js";

const text = z.string().nullish();
const part = z.object({ type: z.string(), text: z.unknown().optional() });
const message = z.object({
  content: z.union([z.string(), z.array(part)]).nullish(),
  refusal: text,
  tool_calls: z.array(z.object({ function: z.object({ arguments: text }) })).nullish(),
  reasoning_content: z.unknown().optional(),
  reasoning: z.unknown().optional(),
});
const completion = z.object({ choices: z.tuple([z.object({ finish_reason: text, message })]) });

/** The model's words in a chat completion, wherever the server has put them. */
export function contentOf(reply: unknown): string {
  const { message, finish_reason: finish } = completion.parse(reply).choices[0];
  const parts = Array.isArray(message.content) ? message.content : [{ type: "text", text: message.content ?? "" }];
  if (message.refusal || finish === "content_filter" || parts.some(({ type }) => type === "refusal"))
    throw new GraderUnavailable("refused", "The model declined.");
  if (finish === "length") throw new GraderUnavailable("incoherent", "The verdict was cut short.");

  const content = parts.flatMap(({ type, text }) => (type === "text" || type === "output_text" ? [text] : [])).join("");
  // Some servers enforce a schema through a tool call. Others file all that a reasoning model says as its reasoning.
  const places = [content, message.tool_calls?.[0]?.function.arguments, message.reasoning_content, message.reasoning];
  return (
    places.find((place): place is string => typeof place === "string" && place.trim() !== "") ?? ""
  ).toWellFormed();
}
