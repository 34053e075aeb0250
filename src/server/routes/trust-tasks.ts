import type { ServerResponse } from "node:http";
import { malformed } from "../../protocol/errors.js";
import { type Dispatched, Dispatcher } from "../dispatch.js";
import { type Endpoint, MAX_BODY_BYTES, readBody, sendJson } from "../exchange.js";
import { retryHeader } from "../http.js";
import { stopping } from "../limits/refusals.js";
import type { OpenGate } from "../open-gate.js";

const UNREAD: Record<number, string> = {
  413: `The body is over ${MAX_BODY_BYTES} bytes.`,
  415: "Send the document uncompressed, as application/json.",
};

/** The HTTPS binding of the Trust Tasks framework. */
export function serveTrustTasks(gate: OpenGate): Endpoint {
  const dispatcher = new Dispatcher(gate);

  function send(response: ServerResponse, { reply, error }: Dispatched, status = error?.httpStatus ?? 200): void {
    if (!reply) return void response.writeHead(204).end();
    sendJson(response, status, reply, {
      "content-type": "application/json",
      ...(error && retryHeader(error, gate.clock())),
    });
  }

  return async (request, response) => {
    if (gate.draining) return send(response, await dispatcher.refuse(stopping(gate.clock())));
    const ticket = gate.rateLimits.arrive(request);
    const body = await readBody(request, response);
    if (typeof body === "number") {
      if (ticket.over) return send(response, await dispatcher.refuse(gate.rateLimits.addressSpent()));
      return send(response, await dispatcher.refuse(malformed(UNREAD[body] ?? "The body did not arrive whole.")), body);
    }
    const { authorization } = request.headers;
    const transportSender = authorization ? await gate.sessions.holderOf(authorization) : undefined;
    send(response, await dispatcher.dispatch({ body, transportSender, ticket }));
  };
}
