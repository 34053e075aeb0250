import type { IncomingMessage, OutgoingHttpHeaders, ServerResponse } from "node:http";
import bodyParser from "body-parser";

// For the routes that carry nearly all requests. They use nothing that Express adds to a request or a response.

export type Endpoint = (request: IncomingMessage, response: ServerResponse) => Promise<void>;

export const MAX_BODY_BYTES = 256 * 1024;

const JSON_TYPE = /^application\/json\s*(;|$)/i;

const rawBody = bodyParser.raw({ type: () => true, limit: MAX_BODY_BYTES, inflate: false });

/** The bytes of a JSON body, or the HTTP status that refuses it. */
export async function readBody(
  request: IncomingMessage & { body?: Uint8Array },
  response: ServerResponse,
): Promise<Uint8Array | number> {
  if (!JSON_TYPE.test(request.headers["content-type"] ?? "")) return 415;
  return new Promise((resolve) =>
    rawBody(request, response, (error) => resolve(error ? (error.status ?? 400) : (request.body ?? new Uint8Array()))),
  );
}

export function sendJson(
  response: ServerResponse,
  status: number,
  value: unknown,
  headers?: OutgoingHttpHeaders,
): void {
  const body = JSON.stringify(value);
  response.writeHead(status, {
    "content-type": "application/json; charset=utf-8",
    "content-length": Buffer.byteLength(body),
    "x-content-type-options": "nosniff",
    ...headers,
  });
  response.end(body);
}
