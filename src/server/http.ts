import type { ServerResponse } from "node:http";
import type { RequestHandler } from "express";
import { SECOND } from "../crypto/time.js";
import type { TaskError } from "../protocol/errors.js";
import { sendJson } from "./exchange.js";
import { asTaskError } from "./failures.js";
import type { OpenGate } from "./open-gate.js";

/** A refusal on any route but /trust-tasks. It is sent as `{code, message}`. */
export class HttpError extends Error {
  constructor(
    readonly status: number,
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

export const badRequest = (message: string): HttpError => new HttpError(400, "badRequest", message);

export const missing = (what: string): HttpError => new HttpError(404, "notFound", `There is no such ${what}.`);

export const notFound: RequestHandler = () => {
  throw missing("route");
};

/** A whole number from a path or a query. */
export function countIn(value: unknown): number | undefined {
  return typeof value === "string" && /^(0|[1-9]\d{0,14})$/.test(value) ? Number(value) : undefined;
}

export function retryHeader({ retryAfter }: TaskError, now: number): Record<string, string> {
  return retryAfter === undefined ? {} : { "retry-after": String(Math.max(1, Math.ceil((retryAfter - now) / SECOND))) };
}

/** Answers with whatever was thrown. It never rejects. */
export async function sendFailure(gate: OpenGate, response: ServerResponse, failure: unknown): Promise<void> {
  const send = (status: number, { code, message }: HttpError | TaskError, headers?: Record<string, string>): void =>
    response.headersSent ? void response.destroy() : sendJson(response, status, { code, message }, headers);
  if (failure instanceof HttpError) return send(failure.status, failure);
  // Express marks what it could not read, such as a path with a broken escape, with a 4xx status.
  const { status = 0 } = (failure ?? {}) as { status?: number };
  if (status >= 400 && status < 500) return send(status, badRequest("The request cannot be read."));

  const error = await asTaskError(gate, failure);
  gate.metrics.countIfTurnedAway(error);
  send(error.httpStatus, error, retryHeader(error, gate.clock()));
}
