import { Agent, fetch, type Headers, type Response } from "undici";
import { isJsonObject, type JsonObject } from "../../crypto/json.js";
import { SECOND } from "../../crypto/time.js";
import { GraderUnavailable } from "../grader.js";
import type { JudgeSettings } from "./settings.js";

/** The body of an OpenAI-compatible chat completion request. */
export interface ChatRequest {
  model: string;
  messages: object[];
  tools?: JsonObject[];
  temperature?: number;
  response_format?: JsonObject;
}

/** A failed call, with what the endpoint said about trying again. */
export interface Failure {
  error: GraderUnavailable;
  status?: number;
  retryAfter?: number;
}

/** Makes one call, and gives what was read from the reply or the reason there is nothing. */
export type Endpoint<Reply = string> = (request: ChatRequest, signal: AbortSignal) => Promise<Reply | Failure>;

const MAX_REPLY_BYTES = 256 * 1024;
const MAX_DETAIL = 200;

/** Node's own `fetch` gives up after five minutes without a reply, which a local model can need. */
const patient = new Agent({ headersTimeout: 0, bodyTimeout: 0 });

/** `read` takes the reply's JSON, and throws if it is not what was asked for. No redirect is followed. */
export function createEndpoint<Reply>(
  { url }: JudgeSettings,
  key: string | undefined,
  read: (reply: unknown) => Reply,
): Endpoint<Reply> {
  const completions = url.replace(/\?|$/, "/chat/completions$&");
  const json = { accept: "application/json", "content-type": "application/json" };
  const headers = key ? { ...json, authorization: `Bearer ${key}` } : json;
  return async (request, signal) => {
    let text: string;
    try {
      const body = JSON.stringify(request);
      const response = await fetch(completions, {
        method: "POST",
        body,
        signal,
        headers,
        redirect: "manual",
        dispatcher: patient,
      });
      text = await textOf(response);
      if (!response.ok) return httpFailure(response, text, key);
    } catch (cause) {
      const { code, message } = rootOf(cause) as NodeJS.ErrnoException;
      return failure(cause, "unreachable", `The connection failed (${typeof code === "string" ? code : message}).`);
    }
    try {
      return read(JSON.parse(text));
    } catch (cause) {
      return failure(cause, "incoherent", "The reply is not a chat completion.");
    }
  };
}

async function textOf({ body }: Response): Promise<string> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of body ?? []) {
    size += chunk.length;
    if (size > MAX_REPLY_BYTES) throw new GraderUnavailable("incoherent", "The reply is longer than 256 KiB.");
    chunks.push(chunk);
  }
  return new TextDecoder().decode(Buffer.concat(chunks));
}

function failure(cause: unknown, reason: GraderUnavailable["reason"], message: string): Failure {
  return { error: cause instanceof GraderUnavailable ? cause : new GraderUnavailable(reason, message, { cause }) };
}

function httpFailure({ status, headers }: Response, text: string, key: string | undefined): Failure {
  const reason = status === 429 ? "overloaded" : status >= 500 || status === 408 ? "unreachable" : "refused";
  const message = `${status} ${complaintIn(text)}`;
  // Some endpoints repeat a key that they reject.
  const said = (key ? message.replaceAll(key, "[key]") : message).slice(0, MAX_DETAIL).replace(/\s+/g, " ");
  const detail = status < 400 ? `${status}, a redirect, which is never followed` : said;
  const error = new GraderUnavailable(reason, `The endpoint answered HTTP ${detail}`);
  return { error, status, retryAfter: pauseAskedIn(headers) };
}

function complaintIn(text: string): string {
  try {
    const { error } = JSON.parse(text);
    return isJsonObject(error) && typeof error.message === "string" ? error.message : text;
  } catch {
    return text;
  }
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
