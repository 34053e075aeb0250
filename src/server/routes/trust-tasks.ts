import express, { type Request, type RequestHandler, type Response } from "express";
import { malformed } from "../../protocol/errors.js";
import { type Dispatched, Dispatcher } from "../dispatch.js";
import { retryHeader } from "../http.js";
import { stopping } from "../limits/refusals.js";
import type { OpenGate } from "../open-gate.js";

export const MAX_BODY_BYTES = 256 * 1024;

const JSON_TYPE = /^application\/json\s*(;|$)/i;

const rawBody = express.raw({ type: () => true, limit: MAX_BODY_BYTES, inflate: false });

const UNREAD: Record<number, string> = {
  413: `The body is over ${MAX_BODY_BYTES} bytes.`,
  415: "Send the document uncompressed, as application/json.",
};

/** Resolves to the HTTP status that refuses the body, if it cannot be had. */
function readBody(request: Request, response: Response): Promise<number | undefined> | number {
  if (!JSON_TYPE.test(request.headers["content-type"] ?? "")) return 415;
  return new Promise((resolve) => rawBody(request, response, (error) => resolve(error && (error.status ?? 400))));
}

/** The HTTPS binding of the Trust Tasks framework. */
export function serveTrustTasks(gate: OpenGate): RequestHandler {
  const dispatcher = new Dispatcher(gate);

  function send(response: Response, { reply, error }: Dispatched, status = error?.httpStatus ?? 200): void {
    if (!reply) return void response.writeHead(204).end();
    const body = Buffer.from(JSON.stringify(reply));
    response.writeHead(status, {
      "content-type": "application/json",
      "content-length": body.length,
      "x-content-type-options": "nosniff",
      ...(error && retryHeader(error, gate.clock())),
    });
    response.end(body);
  }

  return async (request, response) => {
    if (request.method !== "POST") return void response.writeHead(405, { allow: "POST" }).end();
    if (gate.draining) return send(response, await dispatcher.refuse(stopping(gate.clock())));
    const ticket = gate.rateLimits.arrive(request);
    const unread = await readBody(request, response);
    if (unread && ticket.over) return send(response, await dispatcher.refuse(gate.rateLimits.addressSpent()));
    if (unread) {
      const error = malformed(UNREAD[unread] ?? "The body did not arrive whole.");
      return send(response, await dispatcher.refuse(error), unread);
    }
    const { authorization } = request.headers;
    const transportSender = authorization ? await gate.sessions.holderOf(authorization) : undefined;
    send(response, await dispatcher.dispatch({ body: request.body ?? new Uint8Array(), transportSender, ticket }));
  };
}
