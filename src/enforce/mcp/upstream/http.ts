import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { type Dispatcher, request } from "undici";
import { isJsonObject, type JsonObject } from "../../../crypto/json.js";
import { SECOND } from "../../../crypto/time.js";
import { stringifyExact } from "../../tools/exact-json.js";
import { INTERNAL_ERROR, isRequest, objectAt, oneLine, peek, revisionOf } from "../messages.js";
import { MirroredHeaders } from "./headers.js";
import { messagesIn, type Resumption } from "./http-body.js";
import { GRACE, type OpenUpstream, type Receive, type Upstream, withinGrace } from "./upstream.js";

export interface HttpServer {
  url: string;
  /** Sent as a bearer token. */
  token?: string;
  onError(error: Error): void;
}

/** Failures that show that the request never reached a tool. After any other, it may have run. */
const TURNED_AWAY = new Set<unknown>([
  400,
  401,
  403,
  404,
  405,
  406,
  413,
  415,
  429,
  "ECONNREFUSED",
  "ENOTFOUND",
  "EAI_AGAIN",
]);

/** This one comes with HTTP 400, but from inside the tool. */
const MISSING_CAPABILITY = -32021;

/** A server on Streamable HTTP. The SDK's transport would round large numbers, which must pass as they were sent. */
export function httpUpstream(server: HttpServer): OpenUpstream {
  const mirrored = new MirroredHeaders();
  return async (receive) => new HttpUpstream(server, mirrored, receive);
}

class HttpUpstream implements Upstream {
  readonly #closed = new AbortController();
  readonly ended = once(this.#closed.signal, "abort");
  readonly #exchanges = new Map<JsonObject, { done: Promise<void>; stop: AbortController }>();
  /** What `initialize` agreed. The 2026-07-28 revision has no session. */
  readonly #session: { "mcp-session-id"?: string; "mcp-protocol-version"?: string } = {};
  /** Later messages wait for a handshake or a notification, which could otherwise be overtaken. */
  #turn: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly server: HttpServer,
    private readonly mirrored: MirroredHeaders,
    private readonly receive: Receive,
  ) {}

  async send(message: JsonObject): Promise<void> {
    if (message.method === "notifications/cancelled" && this.#cancel(objectAt(message, "params").requestId)) return;
    const stop = new AbortController();
    const done = this.#turn
      .then(() => this.#exchange(message, stop.signal))
      .finally(() => this.#exchanges.delete(message));
    this.#exchanges.set(message, { done, stop });
    if (message.method === "initialize" || !isRequest(message)) this.#turn = done;
  }

  async close(): Promise<number> {
    const wasEndedByServer = this.#closed.signal.aborted;
    await withinGrace(Promise.all([...this.#exchanges.values()].map(({ done }) => done)));
    for (const { stop } of this.#exchanges.values()) stop.abort();
    this.#closed.abort();
    if (this.#session["mcp-session-id"]) {
      await this.#request("DELETE", AbortSignal.timeout(GRACE)).then(
        ({ body }) => body.dump(),
        () => {},
      );
    }
    return wasEndedByServer ? 1 : 0;
  }

  /** Closes a request's stream. True if that is how its revision cancels, and no notification is due. */
  #cancel(id: unknown): boolean {
    const [message, exchange] = [...this.#exchanges].find(([sent]) => isRequest(sent) && sent.id === id) ?? [];
    exchange?.stop.abort();
    return message !== undefined && revisionOf(message) !== undefined;
  }

  async #exchange(message: JsonObject, signal: AbortSignal): Promise<void> {
    try {
      const response = await this.#request("POST", signal, this.mirrored.for(message), stringifyExact(message));
      if (response.statusCode >= 300) return await this.#refused(message, response);
      const sessionId = response.headers["mcp-session-id"];
      if (message.method === "initialize" && typeof sessionId === "string") this.#session["mcp-session-id"] = sessionId;
      if (isRequest(message)) return await this.#readAnswer(message, response, signal);
      await response.body.dump();
      if (message.method === "notifications/initialized") void this.#listen();
    } catch (error) {
      const { code = "no answer" } = error as NodeJS.ErrnoException;
      if (!signal.aborted) await this.#fail(message, code);
    }
  }

  /** A server may end the stream early, and expect to be asked for the rest. */
  async #readAnswer(asked: JsonObject, first: Dispatcher.ResponseData, signal: AbortSignal): Promise<void> {
    const resumption: Resumption = {};
    for (let response = first; response.statusCode === 200; ) {
      for await (const text of messagesIn(response, resumption)) {
        const message = peek(text);
        const isAnswer = message.id === asked.id && !("method" in message);
        if (isAnswer) this.#learn(asked, objectAt(message, "result"));
        if (message.jsonrpc) await this.receive(oneLine(text));
        if (isAnswer) return;
      }
      if (!resumption.lastEventId) break;
      await sleep(resumption.retry ?? SECOND, undefined, { signal });
      // The request has been taken, so no failure from here on shows that it did not run.
      response = await this.#resume(resumption, signal).catch(() => Promise.reject(new Error("lost")));
    }
    throw new Error("The stream ended with no answer.");
  }

  #learn({ method }: JsonObject, result: JsonObject): void {
    if (method === "tools/list") this.mirrored.learn(result);
    if (method === "initialize" && typeof result.protocolVersion === "string")
      this.#session["mcp-protocol-version"] = result.protocolVersion;
  }

  /** Reads the messages that belong to no request, for as long as the server offers a stream of them. */
  async #listen(): Promise<void> {
    const { signal } = this.#closed;
    const resumption: Resumption = {};
    while (!signal.aborted) {
      try {
        const response = await this.#resume(resumption, signal);
        if (response.statusCode !== 200) return await response.body.dump();
        for await (const text of messagesIn(response, resumption))
          if (peek(text).jsonrpc) await this.receive(oneLine(text));
      } catch {
        // Requests report an outage. This stream only tries again.
      }
      await sleep(resumption.retry ?? SECOND, undefined, { ref: false });
    }
  }

  async #refused(message: JsonObject, response: Dispatcher.ResponseData): Promise<void> {
    const { statusCode } = response;
    let error: unknown;
    for await (const text of messagesIn(response, {})) error = peek(text).error;
    await this.#fail(message, statusCode, isJsonObject(error) && Number.isInteger(error.code) ? error : undefined);
    // The server has forgotten the session, and only the client can open another.
    if (statusCode === 404 && this.#session["mcp-session-id"]) this.#closed.abort();
  }

  async #fail(message: JsonObject, cause: string | number, given?: JsonObject): Promise<void> {
    const problem = `The MCP server behind the proxy failed (${typeof cause === "number" ? `HTTP ${cause}` : cause}).`;
    this.server.onError(new Error(problem));
    if (!isRequest(message)) return;
    const error = given ?? { code: INTERNAL_ERROR, message: problem };
    await this.receive(
      Buffer.from(JSON.stringify({ jsonrpc: "2.0", id: message.id, error })),
      TURNED_AWAY.has(cause) && error.code !== MISSING_CAPABILITY,
    );
  }

  #resume({ lastEventId }: Resumption, signal: AbortSignal): Promise<Dispatcher.ResponseData> {
    return this.#request("GET", signal, { "last-event-id": lastEventId });
  }

  /** Follows no redirect, so the token goes nowhere else, and sets no time limit, since a tool may take long. */
  #request(
    method: Dispatcher.HttpMethod,
    signal: AbortSignal,
    more?: object,
    body?: string,
  ): Promise<Dispatcher.ResponseData> {
    const { url, token } = this.server;
    const headers = {
      accept: "application/json, text/event-stream",
      "content-type": body && "application/json",
      authorization: token && `Bearer ${token}`,
      ...this.#session,
      ...more,
    };
    return request(url, { method, headers, body, signal, headersTimeout: 0, bodyTimeout: 0 });
  }
}
