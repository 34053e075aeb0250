import type { ServerResponse } from "node:http";
import type { JsonObject } from "../../../crypto/json.js";
import { SECOND } from "../../../crypto/time.js";
import { parseExact, stringifyExact } from "../../tools/exact-json.js";
import { MAX_LINE_BYTES } from "../lines.js";
import { INTERNAL_ERROR, objectAt, oneLine, peek, SUBSCRIPTION_ID } from "../messages.js";

/** A comment this often keeps a reverse proxy from closing a quiet stream. */
const KEEP_ALIVE = 15 * SECOND;
/** A client that leaves this much unread is dropped. */
const MAX_UNREAD_BYTES = 2 * MAX_LINE_BYTES;

/** What ties messages to a request. */
export interface RequestNames {
  id: unknown;
  progressToken: unknown;
}

interface Stream extends RequestNames {
  response: ServerResponse;
  /** The client's own names, where the request went on under others. */
  original?: RequestNames;
}

/** A session's open event streams. Each message from the server is written to the one that it belongs on. */
export class Streams {
  readonly #ofRequests = new Map<unknown, Stream>();
  #standalone: ServerResponse | undefined;

  get requestCount(): number {
    return this.#ofRequests.size;
  }

  get isIdle(): boolean {
    return this.#ofRequests.size === 0 && !this.#standalone;
  }

  /** `onLost` is called if the client goes before it has the answer. */
  openForRequest(stream: Stream, onLost: () => void): void {
    this.#ofRequests.set(stream.id, stream);
    start(stream.response, () => {
      if (this.#ofRequests.get(stream.id) !== stream) return;
      this.#ofRequests.delete(stream.id);
      onLost();
    });
  }

  /** Opens the stream for messages that belong to no request, in place of any earlier one. */
  openStandalone(response: ServerResponse): void {
    this.#standalone?.end();
    this.#standalone = response;
    start(response, () => {
      if (this.#standalone === response) this.#standalone = undefined;
    });
  }

  deliver(line: string): void {
    const message = peek(line);
    const isAnswer = !("method" in message);
    const stream = isAnswer ? this.#ofRequests.get(message.id) : this.#streamFor(message);
    const response = stream?.response ?? (isAnswer ? undefined : this.#standalone);
    if (response) write(response, stream?.original ? renamed(line, stream.original) : line);
    if (isAnswer) this.end(message.id);
  }

  end(id: unknown): void {
    this.#ofRequests.get(id)?.response.end();
    this.#ofRequests.delete(id);
  }

  close(): void {
    const error = { code: INTERNAL_ERROR, message: "The session ended before the server answered." };
    for (const id of this.#ofRequests.keys()) this.deliver(JSON.stringify({ jsonrpc: "2.0", id, error }));
    this.#standalone?.end();
  }

  #streamFor(message: JsonObject): Stream | undefined {
    const streams = [...this.#ofRequests.values()];
    const subscription = objectAt(message, "params", "_meta")[SUBSCRIPTION_ID];
    if (subscription !== undefined) return this.#ofRequests.get(subscription);
    const { progressToken } = objectAt(message, "params");
    if (progressToken !== undefined) return streams.find((stream) => stream.progressToken === progressToken);
    // A stdio server does not say which request a question or a log line belongs to. The newest is the likeliest.
    const isGeneral = /\/(list_changed|updated)$/.test(String(message.method));
    return isGeneral && this.#standalone ? undefined : streams.at(-1);
  }
}

function start(response: ServerResponse, onClose: () => void): void {
  response.writeHead(200, {
    "content-type": "text/event-stream",
    "cache-control": "no-store",
    "x-accel-buffering": "no",
  });
  response.flushHeaders();
  const timer = setInterval(() => response.writableEnded || response.write(":\n\n"), KEEP_ALIVE).unref();
  const closed = (): void => {
    clearInterval(timer);
    onClose();
  };
  if (response.closed) closed();
  else response.once("close", closed);
}

function write(response: ServerResponse, json: string): void {
  if (response.writableLength > MAX_UNREAD_BYTES) response.destroy();
  else if (!response.writableEnded) response.write(`event: message\ndata: ${oneLine(json)}\n\n`);
}

function renamed(line: string, { id, progressToken }: RequestNames): string {
  let message: JsonObject;
  try {
    message = parseExact(line) as JsonObject;
  } catch {
    // Not I-JSON, so no reading of it is exact.
    message = peek(line);
  }
  const params = objectAt(message, "params");
  if (!("method" in message)) message.id = id;
  if ("progressToken" in params) params.progressToken = progressToken;
  for (const meta of [objectAt(params, "_meta"), objectAt(message, "result", "_meta")]) {
    if (SUBSCRIPTION_ID in meta) meta[SUBSCRIPTION_ID] = id;
  }
  return stringifyExact(message);
}
