import { isJsonObject, JsonError, parseJson } from "../crypto/json.js";
import type { Request } from "../gate/handler.js";
import { NS, type TaskName } from "../protocol/catalogue.js";
import {
  asDocument,
  errorReply,
  newStamp,
  type Stamp,
  signDocument,
  successReply,
  type TaskDocument,
} from "../protocol/document.js";
import { checkCriticalExtensions, checkEnvelope } from "../protocol/envelope.js";
import { malformed, type TaskError } from "../protocol/errors.js";
import { asTaskError } from "./failures.js";
import { type Route, routeFor } from "./handlers.js";
import { MAX_CLAIM_BYTES } from "./limits/claims.js";
import type { Ticket } from "./limits/rate-limits.js";
import { overloaded, TurnedAway } from "./limits/refusals.js";
import { listedRole, type Role, SUPERVISORY_TASKS, unlistedRole } from "./limits/roles.js";
import { Once } from "./once.js";
import type { OpenGate } from "./open-gate.js";

export interface Arrival {
  body: Uint8Array;
  /** Who the bearer token names, if there is a good one. */
  transportSender?: string;
  ticket: Ticket;
}

export interface Dispatched {
  /** Absent when the task has no reply. */
  reply?: TaskDocument<unknown>;
  error?: TaskError;
}

/** What is known of a request so far, for addressing an error. */
interface Progress {
  request: Partial<TaskDocument>;
  task?: TaskName;
  sender?: string;
  stamp?: Stamp;
}

/** A request that has passed its checks and its rate limits. */
interface Received {
  route: Route;
  request: Request;
  role: Role;
  windowEnd: number;
}

/** Takes a document through each step: parse, check, handle, write, sign. It never rejects. */
export class Dispatcher {
  readonly #once: Once;
  readonly #formerly: string[];

  constructor(private readonly gate: OpenGate) {
    this.#once = new Once(gate);
    this.#formerly = gate.keys.dids.slice(0, -1);
  }

  async dispatch(arrival: Arrival): Promise<Dispatched> {
    const { gate } = this;
    const since = performance.now();
    const progress: Progress = { request: {} };
    try {
      const received = await this.#receive(arrival, progress);
      const payload = await this.#handle(received, progress);
      const { document } = received.request;
      const unsigned = payload && successReply(document, payload, gate.did, progress.stamp ?? newStamp(gate.clock()));
      const reply = unsigned && (await signDocument(unsigned, gate.signer));
      gate.metrics.answered(received.route.name, since, payload);
      return { reply };
    } catch (failure) {
      // An address that is over its limit learns nothing else, and gets no signature.
      const { over } = arrival.ticket;
      const cause = over && !(failure instanceof TurnedAway) ? gate.rateLimits.addressSpent() : failure;
      const error = await asTaskError(gate, cause, progress);
      const issuer = error.code === "identityMismatch" ? arrival.transportSender : progress.request.issuer;
      const request = { ...progress.request, issuer: over ? undefined : issuer };
      gate.metrics.answered(progress.task ?? "unknown", since, undefined, error);
      return { error, reply: await this.#errorReply(error, request, progress.stamp) };
    }
  }

  /** Answers a request whose document was never read. */
  async refuse(failure: TaskError): Promise<Dispatched> {
    const error = await asTaskError(this.gate, failure);
    this.gate.metrics.answered("unknown", performance.now(), undefined, error);
    return { error, reply: await this.#errorReply(error, {}) };
  }

  /** An error with nobody to address stays unsigned, or it could be shown to anyone. */
  async #errorReply(error: TaskError, request: Partial<TaskDocument>, stamp?: Stamp): Promise<TaskDocument> {
    const { did, signer, clock } = this.gate;
    const reply = errorReply(request, error, did, stamp ?? newStamp(clock()));
    return reply.recipient === undefined ? reply : signDocument(reply, signer);
  }

  async #receive({ body, transportSender, ticket }: Arrival, progress: Progress): Promise<Received> {
    const { did, verifier, clock, rateLimits, claims } = this.gate;
    const now = clock();
    if (ticket.over && body.length > MAX_CLAIM_BYTES) throw rateLimits.addressSpent();
    const value = parseBody(body);
    if (isJsonObject(value)) progress.request = value;
    const document = asDocument(value);
    const route = routeFor(document.type);
    progress.task = route.name;
    if (ticket.over && !(await claims.awaitTurn(document.issuer, transportSender))) throw rateLimits.addressSpent();
    route.checkPayload(document.payload);
    checkCriticalExtensions(document.payload, [NS]);
    const consumer = { did, formerly: this.#formerly, verifier, now, transportSender };
    const { sender, windowEnd } = await checkEnvelope(document, route, consumer);
    progress.sender = sender;
    const role =
      listedRole(this.gate.settings, sender, SUPERVISORY_TASKS.has(route.name)) ??
      (await unlistedRole(this.gate, sender));
    const stored = "answer" in route.handler ? 0 : body.length;
    rateLimits.charge(ticket, { role, did: sender, signature: document.proof?.proofValue }, stored);
    return {
      route,
      role,
      windowEnd,
      request: { document, payload: document.payload, sender, receivedAt: now } as Request,
    };
  }

  async #handle(
    { route: { name, handler }, request, role, windowEnd }: Received,
    progress: Progress,
  ): Promise<object | undefined> {
    const { gate } = this;
    if (!gate.capacity.enter(role, name)) throw overloaded(gate.clock());
    try {
      if ("answer" in handler) return await handler.answer(request, gate);
      const priority = role === "supervisor" ? "urgent" : "ordinary";
      const { stamp, result, error, repeated } = await this.#once.run(handler, request, windowEnd, priority);
      const payload = error || !handler.finish ? result : await handler.finish(result, gate, repeated);
      progress.stamp = stamp;
      if (error) throw error;
      return payload as object | undefined;
    } finally {
      gate.capacity.leave(role, name);
    }
  }
}

function parseBody(body: Uint8Array): unknown {
  try {
    return parseJson(body);
  } catch (error) {
    throw error instanceof JsonError ? malformed(`The body cannot be read: ${error.message}.`) : error;
  }
}
