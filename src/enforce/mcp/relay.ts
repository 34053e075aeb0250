import { Refused } from "../../client/refusal.js";
import { isJsonObject, type JsonObject } from "../../crypto/json.js";
import {
  type Id,
  INVALID_REQUEST,
  isId,
  ProtocolError,
  peek,
  readMessage,
  refusalResult,
  resultOf,
  type ToolCall,
  toolCallOf,
} from "./messages.js";
import type { ToolGate, ToolPermit } from "./tool-gate.js";

export interface Ends {
  toClient(line: string | Buffer): void;
  toServer(line: string): void;
}

/** A request from the client that has no answer yet. A tool call has a permit once it has been sent to the server. */
interface Open {
  id: Id;
  permit?: ToolPermit;
}

/** Passes MCP messages both ways, and steps in only on `tools/call`, so it serves any revision of the protocol. */
export class Relay {
  readonly #open = new Map<Id, Open>();
  readonly #deciding = new Set<Promise<void>>();

  constructor(
    private readonly gate: ToolGate,
    private readonly ends: Ends,
  ) {}

  fromClient(line: Buffer): void {
    if (line.toString().trim() === "") return;
    try {
      this.#route(readMessage(line));
    } catch (error) {
      if (!(error instanceof ProtocolError)) throw error;
      const { id, method } = peek(line);
      // An id that is open belongs to another request, and a reply's id to one of the server's.
      const ownId = isId(id) && method !== undefined && !this.#open.has(id) ? id : undefined;
      this.#reply(ownId, { error: { code: error.code, message: error.message } });
    }
  }

  fromServer(line: Buffer): void {
    const message = peek(line);
    if (isId(message.id) && !("method" in message)) {
      const permit = this.#open.get(message.id)?.permit;
      void permit?.finish(resultOf(message, permit.isSafeToRepeat));
      this.#open.delete(message.id);
    }
    this.ends.toClient(line);
  }

  /** Resolves when every call so far has been sent on or refused. */
  async decided(): Promise<void> {
    await Promise.all(this.#deciding);
  }

  /** For when the server has gone: what it was running may or may not have happened. */
  async close(): Promise<void> {
    for (const id of this.#open.keys()) this.#abandon(id);
    await this.decided();
    await this.gate.idle();
  }

  #route(message: JsonObject): void {
    const { id, method, params } = message;
    if (method === "tools/call") {
      const call = toolCallOf(params);
      const deciding = this.#decide(this.#begin(id), call, message).finally(() => this.#deciding.delete(deciding));
      this.#deciding.add(deciding);
      return;
    }
    if (method === "notifications/cancelled" && isJsonObject(params)) this.#abandon(params.requestId as Id);
    if (method !== undefined && id !== undefined) this.#begin(id);
    this.#forward(message);
  }

  /** Under a shared id, the answer to one request could pass for another's outcome. */
  #begin(id: unknown): Open {
    if (!isId(id) || this.#open.has(id)) throw new ProtocolError(INVALID_REQUEST, "A request needs an id of its own.");
    const open = { id };
    this.#open.set(id, open);
    return open;
  }

  async #decide(open: Open, call: ToolCall, message: JsonObject): Promise<void> {
    const { id } = open;
    const isWanted = (): boolean => this.#open.get(id) === open;
    try {
      const permit = await this.gate.authorize(call, isWanted);
      if (!isWanted()) return await permit.finish("failed");
      open.permit = permit;
      this.#forward(message);
    } catch (error) {
      if (!(error instanceof Refused)) throw error;
      if (!isWanted()) return;
      this.#open.delete(id);
      this.#reply(id, { result: refusalResult(error.refusal) });
    }
  }

  #abandon(id: Id): void {
    void this.#open.get(id)?.permit?.finish("unknown");
    this.#open.delete(id);
  }

  /** Written anew, so that the server reads exactly what was judged. */
  #forward(message: JsonObject): void {
    this.ends.toServer(JSON.stringify(message));
  }

  /** MCP leaves out an id that is not known, where JSON-RPC would send null. */
  #reply(id: Id | undefined, answer: JsonObject): void {
    this.ends.toClient(JSON.stringify({ jsonrpc: "2.0", id, ...answer }));
  }
}
