import type { Gate } from "../authority/gate.js";
import type { Request } from "../authority/task.js";
import { isJsonObject, JsonError, parseJson } from "../crypto/json.js";
import { NS, type TaskName } from "../messages/catalogue.js";
import {
  asDocument,
  errorReply,
  newStamp,
  type Stamp,
  signDocument,
  successReply,
  type TaskDocument,
} from "../tasks/document.js";
import { checkCriticalExtensions, checkEnvelope } from "../tasks/envelope.js";
import { malformed, type TaskError } from "../tasks/errors.js";
import { asTaskError } from "./failures.js";
import { type Route, routeFor } from "./handlers.js";
import { Once } from "./once.js";

export interface Arrival {
  body: Uint8Array;
  /** Who the bearer token names, if there is a good one. */
  transportSender?: string;
}

export interface Answer {
  /** Absent when the task has no reply. */
  reply?: TaskDocument<unknown>;
  error?: TaskError;
  /** As far as they were established before the answer. */
  task?: TaskName;
  sender?: string;
}

/** What is known of a request so far, for addressing an error. */
interface Progress extends Pick<Answer, "task" | "sender"> {
  request: Partial<TaskDocument>;
  stamp?: Stamp;
}

/** Takes a document through its one journey: parse, check, handle, write, sign. It never rejects. */
export class Dispatcher {
  readonly #once: Once;

  constructor(private readonly gate: Gate) {
    this.#once = new Once(gate);
  }

  async dispatch(arrival: Arrival): Promise<Answer> {
    const { gate } = this;
    const progress: Progress = { request: {} };
    try {
      const { route, request, windowEnd } = await this.#receive(arrival, progress);
      const payload = await this.#handle(route, request, windowEnd, progress);
      const reply =
        payload && successReply(request.document, payload, gate.did, progress.stamp ?? newStamp(gate.clock()));
      return { task: progress.task, sender: progress.sender, reply: reply && (await signDocument(reply, gate.signer)) };
    } catch (failure) {
      const error = await asTaskError(gate, failure, progress);
      const request =
        error.code === "identityMismatch" ? { ...progress.request, issuer: arrival.transportSender } : progress.request;
      return {
        task: progress.task,
        sender: progress.sender,
        error,
        reply: await this.refuse(error, request, progress.stamp),
      };
    }
  }

  /** An error with nobody to address stays unsigned, or it could be shown to anyone. */
  async refuse(error: TaskError, request: Partial<TaskDocument> = {}, stamp?: Stamp): Promise<TaskDocument> {
    const { did, signer, clock } = this.gate;
    const reply = errorReply(request, error, did, stamp ?? newStamp(clock()));
    return reply.recipient === undefined ? reply : signDocument(reply, signer);
  }

  async #receive(
    { body, transportSender }: Arrival,
    progress: Progress,
  ): Promise<{ route: Route; request: Request; windowEnd: number }> {
    const { did, verifier, clock } = this.gate;
    const now = clock();
    const value = parseBody(body);
    if (isJsonObject(value)) progress.request = value;
    const document = asDocument(value);
    const route = routeFor(document.type);
    progress.task = route.name;
    route.checkPayload(document.payload);
    checkCriticalExtensions(document.payload, [NS]);
    const { sender, windowEnd } = await checkEnvelope(document, route, { did, verifier, now, transportSender });
    progress.sender = sender;
    return { route, windowEnd, request: { document, payload: document.payload, sender, receivedAt: now } as Request };
  }

  async #handle(
    { handler }: Route,
    request: Request,
    windowEnd: number,
    progress: Progress,
  ): Promise<object | undefined> {
    if ("answer" in handler) return handler.answer(request, this.gate);
    const { stamp, result, error, repeated } = await this.#once.run(handler, request, windowEnd);
    const payload = error || !handler.finish ? result : await handler.finish(result, this.gate, repeated);
    progress.stamp = stamp;
    if (error) throw error;
    return payload as object | undefined;
  }
}

function parseBody(body: Uint8Array): unknown {
  try {
    return parseJson(body);
  } catch (error) {
    throw error instanceof JsonError ? malformed(`The body cannot be read: ${error.message}.`) : error;
  }
}
