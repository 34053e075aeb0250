import { type Refusal, Refused } from "../../client/refusal.js";
import type { JsonObject } from "../../crypto/json.js";
import { stringifyExact } from "../tools/exact-json.js";
import type { Caller, ToolCall, ToolGate, ToolPermit } from "../tools/tool-gate.js";
import {
  type Id,
  INTERNAL_ERROR,
  INVALID_REQUEST,
  isId,
  isRequest,
  objectAt,
  ProtocolError,
  peek,
  readMessage,
  refusalResult,
  SUBSCRIPTION_ID,
  toolCallOf,
} from "./messages.js";
import { Outcomes } from "./outcomes.js";
import { ToolList } from "./tool-list.js";
import type { OpenUpstream, Upstream } from "./upstream/upstream.js";

export interface RelayOptions {
  gate: ToolGate;
  caller: Caller;
  upstream: OpenUpstream;
  /** Resolves when the client can take more. */
  toClient(line: string | Buffer): Promise<void>;
}

/** A request from the client that has no answer yet. A tool call has a permit once it has been sent to the server. */
interface Open {
  id: Id;
  method: unknown;
  /** What is needed of its parameters, which may be large. */
  taskId: unknown;
  watchesTools: boolean;
  permit?: ToolPermit;
  /** Its id stays taken, since the server may still answer. */
  isCancelled?: boolean;
}

const MAX_OPEN = 10_000;

/** Passes MCP messages between one client and its server. It steps in only on tools, so it serves any revision. */
export class Relay {
  readonly #open = new Map<Id, Open>();
  readonly #working = new Set<Promise<void>>();
  readonly #outcomes = new Outcomes();
  readonly #tools: ToolList;
  #server!: Upstream;
  #isInitialized = false;
  #isEnding = false;

  private constructor(private readonly options: RelayOptions) {
    this.#tools = new ToolList(options.gate, options.caller, () => this.#announceToolsChanged());
  }

  static async open(options: RelayOptions): Promise<Relay> {
    const relay = new Relay(options);
    relay.#server = await options.upstream((line, wasTurnedAway) => relay.#fromServer(line, wasTurnedAway));
    return relay;
  }

  /** Settles when the server has gone. */
  get ended(): Promise<unknown> {
    return this.#server.ended;
  }

  get isRunningTool(): boolean {
    return (
      this.#outcomes.hasTasks || [...this.#open.values()].some(({ permit, isCancelled }) => permit && !isCancelled)
    );
  }

  /** Takes what {@link readMessage} gave. Throws a {@link ProtocolError} at once for a message that goes no further. */
  fromClient(message: JsonObject): Promise<void> {
    if (message.method === "tools/call") {
      const call = toolCallOf(message);
      this.#inBackground(this.#decide(this.#begin(message), call, message));
      return Promise.resolve();
    }
    if (message.method === "notifications/cancelled") this.#abandon(objectAt(message, "params").requestId as Id);
    if (isRequest(message)) this.#begin(message);
    return this.#server.send(message);
  }

  isOpen(id: Id): boolean {
    return this.#open.has(id);
  }

  /** For a request whose answer nobody can receive. A call that has not been sent on is dropped. */
  withdraw(id: Id): void {
    const open = this.#open.get(id);
    if (open?.method === "tools/call" && !open.permit) this.#open.delete(id);
  }

  /** Cancels a request whose id will never be used again. */
  cancel(requestId: Id): void {
    void this.fromClient({ jsonrpc: "2.0", method: "notifications/cancelled", params: { requestId } });
    this.#open.delete(requestId);
  }

  /** For when the client will send no more. Resolves when every call has been sent on or refused. */
  async decided(): Promise<void> {
    this.#isEnding = true;
    await Promise.all(this.#working);
  }

  /** Stops the server, and resolves to its exit status. What it was running may or may not have happened. */
  async close(): Promise<number> {
    for (const id of this.#open.keys()) this.withdraw(id);
    const status = await this.#server.close();
    await this.decided();
    for (const id of this.#open.keys()) this.#abandon(id);
    this.#outcomes.close();
    this.#tools.close();
    return status;
  }

  /** Under a shared id, the answer to one request could pass for another's outcome. */
  #begin(message: JsonObject): Open {
    const { id, method } = message;
    if (!isId(id) || this.#open.has(id)) throw new ProtocolError(INVALID_REQUEST, "A request needs an id of its own.");
    if (this.#open.size >= MAX_OPEN) throw new ProtocolError(INVALID_REQUEST, `${MAX_OPEN} requests have no answer.`);
    const { taskId } = objectAt(message, "params");
    const watchesTools =
      method === "subscriptions/listen" && !!objectAt(message, "params", "notifications").toolsListChanged;
    const open = { id, method, taskId, watchesTools };
    this.#open.set(id, open);
    return open;
  }

  async #decide(open: Open, call: ToolCall, message: JsonObject): Promise<void> {
    const { id } = open;
    const { gate, caller } = this.options;
    const { progressToken } = objectAt(message, "params", "_meta");
    const isWanted = (): boolean => this.#open.get(id) === open;
    let notices = 0;
    const keepWaiting = ({ escalationId }: Refusal): boolean => {
      if (!isWanted() || this.#isEnding) return false;
      // It must rise, and stays under 1, where the tool's own progress is likely to start.
      const params = {
        progressToken,
        progress: 1 - 1 / ++notices,
        message: `Waiting for a supervisor to decide ${escalationId}.`,
      };
      if (progressToken !== undefined) void this.#tell({ method: "notifications/progress", params });
      return true;
    };
    try {
      const permit = await gate.authorize(caller, call, { isWanted, keepWaiting });
      if (!isWanted()) return await permit.finish("failed");
      open.permit = permit;
      // Written anew, so that the server reads exactly what was judged.
      const params = { ...objectAt(message, "params"), ...(call.arguments && { arguments: permit.arguments }) };
      void this.#server.send({ ...message, params });
    } catch (error) {
      if (!(error instanceof Refused)) throw error;
      if (!isWanted()) return;
      this.#open.delete(id);
      void this.#tell({ id, result: refusalResult(error.refusal) });
    }
  }

  async #fromServer(line: Buffer, wasTurnedAway = false): Promise<void> {
    const message = peek(line);
    if (String(message.method).startsWith("notifications/tasks"))
      this.#outcomes.taskChanged(objectAt(message, "params"));
    const open = "method" in message ? undefined : this.#open.get(message.id as Id);
    // A call that is still being decided has not been sent, so this cannot be its answer.
    if (!open || (open.method === "tools/call" && !open.permit)) return this.options.toClient(line);
    this.#open.delete(open.id);

    const { method, permit, isCancelled } = open;
    if (permit && wasTurnedAway) void permit.finish("failed");
    else if (permit && !isCancelled) this.#outcomes.answered(permit, message);
    if (!("result" in message)) return this.options.toClient(line);

    if (method === "tasks/get" || method === "tasks/cancel") this.#outcomes.taskChanged(objectAt(message, "result"));
    if (method === "tasks/result") this.#outcomes.taskEnded(open.taskId, message);
    if (method === "tools/list")
      return this.#inBackground(this.#rewrite(open.id, line, (page) => this.#tools.narrow(page)));
    if (method !== "initialize") return this.options.toClient(line);
    this.#isInitialized = true;
    return this.#rewrite(open.id, line, withChangingTools);
  }

  async #rewrite(
    id: Id,
    line: Buffer,
    change: (result: JsonObject) => JsonObject | Promise<JsonObject>,
  ): Promise<void> {
    try {
      void this.#tell({ id, result: await change(objectAt(readMessage(line), "result")) });
    } catch (error) {
      if (!(error instanceof Refused || error instanceof ProtocolError)) throw error;
      void this.#tell({ id, error: { code: INTERNAL_ERROR, message: error.message } });
    }
  }

  #announceToolsChanged(): void {
    const method = "notifications/tools/list_changed";
    if (this.#isInitialized) void this.#tell({ method });
    for (const { id, watchesTools, isCancelled } of this.#open.values()) {
      if (watchesTools && !isCancelled) void this.#tell({ method, params: { _meta: { [SUBSCRIPTION_ID]: id } } });
    }
  }

  #abandon(id: Id): void {
    this.withdraw(id);
    const open = this.#open.get(id);
    if (open) open.isCancelled = true;
    void open?.permit?.finish("unknown");
  }

  #inBackground(work: Promise<void>): void {
    const working = work.finally(() => this.#working.delete(working));
    this.#working.add(working);
  }

  #tell(message: JsonObject): Promise<void> {
    return this.options.toClient(stringifyExact({ jsonrpc: "2.0", ...message }));
  }
}

/** Even a server whose tools never change has a list that does, as the agent's scope does. */
function withChangingTools(result: JsonObject): JsonObject {
  const capabilities = objectAt(result, "capabilities");
  if (!capabilities.tools) return result;
  return {
    ...result,
    capabilities: { ...capabilities, tools: { ...objectAt(capabilities, "tools"), listChanged: true } },
  };
}
