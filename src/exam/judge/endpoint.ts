import OpenAI, { APIConnectionError, APIError } from "openai";
import { z } from "zod";
import { SECOND } from "../../crypto/time.js";
import { GraderUnavailable } from "../grader.js";
import type { JudgeSettings } from "./settings.js";

export type ChatRequest = OpenAI.ChatCompletionCreateParamsNonStreaming;

/** A failed call, with what the endpoint said about trying again. */
export interface Failure {
  error: GraderUnavailable;
  status?: number;
  retryAfter?: number;
}

/** Makes one call, and gives the model's words or the reason there are none. */
export type Endpoint = (request: ChatRequest, signal: AbortSignal) => Promise<string | Failure>;

const MAX_REPLY_BYTES = 256 * 1024;
const MAX_DETAIL = 200;

const choice = z.object({
  finish_reason: z.string().nullish(),
  message: z.object({ content: z.string().nullish(), refusal: z.string().nullish() }),
});
const completion = z.object({ choices: z.tuple([choice]) });

export function createEndpoint({ url, timeout }: JudgeSettings, key: string | undefined): Endpoint {
  // The client insists on a key, and takes more from OPENAI_* variables. None of its headers is sent: see `send`.
  const client = new OpenAI({
    baseURL: url,
    apiKey: "unused",
    fetch: send(key),
    timeout,
    maxRetries: 0,
    logLevel: "off",
  });
  return async (request, signal) => {
    try {
      return contentOf(await client.chat.completions.create(request, { signal }));
    } catch (error) {
      return failureOf(error, key);
    }
  };
}

/** Sends only our own headers, follows no redirect, and stops reading a reply that is too long. */
function send(key: string | undefined): typeof fetch {
  const json = { accept: "application/json", "content-type": "application/json" };
  const headers = key ? { ...json, authorization: `Bearer ${key}` } : json;
  return async (url, init) => {
    const response = await fetch(url, { ...init, headers, redirect: "manual" });
    const chunks: Uint8Array[] = [];
    let size = 0;
    for await (const chunk of response.body ?? []) {
      size += chunk.length;
      if (size > MAX_REPLY_BYTES) throw new GraderUnavailable("incoherent", "The reply is longer than 256 KiB.");
      chunks.push(chunk);
    }
    return new Response(size > 0 ? Buffer.concat(chunks) : null, response);
  };
}

function contentOf(reply: unknown): string {
  const { message, finish_reason: finish } = completion.parse(reply).choices[0];
  if (message.refusal || finish === "content_filter") throw new GraderUnavailable("refused", "The model declined.");
  if (finish === "length") throw new GraderUnavailable("incoherent", "The verdict was cut short.");
  return (message.content ?? "").toWellFormed();
}

function failureOf(cause: unknown, key: string | undefined): Failure {
  const root = rootOf(cause);
  if (root instanceof GraderUnavailable) return { error: root };
  if (cause instanceof APIConnectionError) {
    const why = (root as NodeJS.ErrnoException).code ?? (root as Error).message;
    return { error: new GraderUnavailable("unreachable", `The connection failed (${why}).`, { cause }) };
  }
  if (cause instanceof APIError && cause.status) return httpFailure(cause, cause.status, key);
  return { error: new GraderUnavailable("incoherent", "The reply is not a chat completion.", { cause }) };
}

function httpFailure({ message, headers }: APIError, status: number, key: string | undefined): Failure {
  const reason = status === 429 ? "overloaded" : status >= 500 || status === 408 ? "unreachable" : "refused";
  // Some endpoints repeat a key that they reject.
  const said = (key ? message.replaceAll(key, "[key]") : message).slice(0, MAX_DETAIL).replace(/\s+/g, " ");
  const detail = status < 400 ? `${status}, a redirect, which is never followed` : said;
  const retryAfter = Number(headers?.get("retry-after")) * SECOND || undefined;
  return { error: new GraderUnavailable(reason, `The endpoint answered HTTP ${detail}`), status, retryAfter };
}

function rootOf(error: unknown): unknown {
  return error instanceof Error && error.cause ? rootOf(error.cause) : error;
}
