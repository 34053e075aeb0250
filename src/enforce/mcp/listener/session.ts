import type { ServerResponse } from "node:http";
import type { JsonObject } from "../../../crypto/json.js";
import { type Id, INVALID_REQUEST, isId, isRequest, objectAt, ProtocolError } from "../messages.js";
import { Relay, type RelayOptions } from "../relay.js";
import { Streams } from "./streams.js";

const MAX_OPEN_REQUESTS = 100;

/** One agent's connection to the server, as HTTP requests see it. */
export class Session {
  private constructor(
    readonly relay: Relay,
    readonly streams: Streams,
  ) {}

  static async open(options: Omit<RelayOptions, "toClient">): Promise<Session> {
    const streams = new Streams();
    return new Session(
      await Relay.open({ ...options, toClient: async (line) => streams.deliver(line.toString()) }),
      streams,
    );
  }

  get isIdle(): boolean {
    return this.streams.isIdle && !this.relay.isRunningTool;
  }

  /** Takes a message from the one client that opened this session with `initialize`. */
  async post(message: JsonObject, response: ServerResponse): Promise<void> {
    if (isRequest(message)) {
      const { progressToken } = objectAt(message, "params", "_meta");
      const id = this.#forward(message);
      return this.streams.openForRequest({ id, progressToken, response }, () => this.relay.withdraw(id));
    }
    await this.relay.fromClient(message);
    if (message.method === "notifications/cancelled") this.streams.end(objectAt(message, "params").requestId);
    response.writeHead(202).end();
  }

  /**
   * Takes a request of the 2026-07-28 revision, which has no sessions. An agent's clients share this one, and may
   * choose the same ids, so each request goes on under a new one. Closing its stream cancels it.
   */
  postStateless(message: JsonObject, response: ServerResponse): void {
    if (!isId(message.id)) throw new ProtocolError(INVALID_REQUEST, "A request needs an id.");
    const id = crypto.randomUUID();
    const meta = objectAt(message, "params", "_meta");
    const original = { id: message.id, progressToken: meta.progressToken };
    if ("progressToken" in meta) meta.progressToken = id;
    this.#forward({ ...message, id });
    this.streams.openForRequest({ id, progressToken: id, response, original }, () => this.relay.cancel(id));
  }

  async close(): Promise<void> {
    await this.relay.close();
    this.streams.close();
  }

  #forward(request: JsonObject): Id {
    if (this.streams.requestCount >= MAX_OPEN_REQUESTS)
      throw new ProtocolError(INVALID_REQUEST, `${MAX_OPEN_REQUESTS} requests are open. Wait for their answers.`);
    void this.relay.fromClient(request);
    return request.id as Id;
  }
}
