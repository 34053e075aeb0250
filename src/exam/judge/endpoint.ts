import OpenAI, { APIConnectionError, APIError } from "openai";
import { Agent, fetch as fetchWith } from "undici";
import { SECOND } from "../../crypto/time.js";
import { GraderUnavailable } from "../grader.js";
import { contentOf } from "./completion.js";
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

/** Node's own `fetch` gives up after five minutes without a reply, which a local model can need. */
const patient = new Agent({ headersTimeout: 0, bodyTimeout: 0 });

export function clientFor({ url, timeout }: JudgeSettings, key: string | undefined): OpenAI {
  const { origin, pathname, searchParams } = new URL(url);
  // The client insists on a key, and takes more from OPENAI_* variables. None of its headers is sent: see `send`.
  return new OpenAI({
    baseURL: origin + pathname,
    defaultQuery: Object.fromEntries(searchParams),
    apiKey: "unused",
    fetch: send(key),
    timeout,
    maxRetries: 0,
    logLevel: "off",
  });
}

export function createEndpoint(settings: JudgeSettings, key: string | undefined): Endpoint {
  const client = clientFor(settings, key);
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
    const response = await fetchWith(String(url), {
      method: "POST",
      body: init?.body as string,
      signal: init?.signal,
      headers,
      redirect: "manual",
      dispatcher: patient,
    });
    const chunks: Uint8Array[] = [];
    let size = 0;
    for await (const chunk of response.body ?? []) {
      size += chunk.length;
      if (size > MAX_REPLY_BYTES) throw new GraderUnavailable("incoherent", "The reply is longer than 256 KiB.");
      chunks.push(chunk);
    }
    return new Response(size > 0 ? Buffer.concat(chunks) : null, {
      status: response.status,
      headers: [...response.headers],
    });
  };
}

export function failureOf(cause: unknown, key: string | undefined): Failure {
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
  const retryAfter = headers && pauseAskedIn(headers);
  return { error: new GraderUnavailable(reason, `The endpoint answered HTTP ${detail}`), status, retryAfter };
}

/** In milliseconds. `Retry-After` holds seconds or a date, and hosted services add the finer `retry-after-ms`. */
function pauseAskedIn(headers: Headers): number | undefined {
  const after = headers.get("retry-after") ?? "";
  const pauses = [
    Number(headers.get("retry-after-ms")),
    Number(after) * SECOND,
    /GMT$/.test(after) ? Date.parse(after) - Date.now() : 0,
  ];
  return pauses.find((pause) => pause > 0);
}

function rootOf(error: unknown): unknown {
  return error instanceof Error && error.cause ? rootOf(error.cause) : error;
}
