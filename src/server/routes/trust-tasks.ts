import express, { type Request, type RequestHandler, type Response } from "express";
import type { Gate } from "../../authority/gate.js";
import { malformed } from "../../tasks/errors.js";
import { Dispatcher } from "../dispatch.js";
import { retryHeader } from "../http.js";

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

function send(response: Response, status: number, document: object, headers?: Record<string, string>): void {
  const body = Buffer.from(JSON.stringify(document));
  response.writeHead(status, {
    "content-type": "application/json",
    "content-length": body.length,
    "x-content-type-options": "nosniff",
    ...headers,
  });
  response.end(body);
}

/** The HTTPS binding of the Trust Tasks framework. */
export function serveTrustTasks(gate: Gate): RequestHandler {
  const dispatcher = new Dispatcher(gate);
  return async (request, response) => {
    if (request.method !== "POST") return void response.writeHead(405, { allow: "POST" }).end();
    const unread = await readBody(request, response);
    if (unread)
      return send(
        response,
        unread,
        await dispatcher.refuse(malformed(UNREAD[unread] ?? "The body did not arrive whole.")),
      );

    const { authorization } = request.headers;
    const transportSender = authorization && (await gate.sessions.holderOf(authorization));
    const { reply, error } = await dispatcher.dispatch({
      body: request.body ?? new Uint8Array(),
      transportSender: transportSender || undefined,
    });
    if (!reply) return void response.writeHead(204).end();
    send(response, error?.httpStatus ?? 200, reply, error && retryHeader(error, gate.clock()));
  };
}
