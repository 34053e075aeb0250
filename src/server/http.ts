import type { ErrorRequestHandler, RequestHandler } from "express";
import { SECOND } from "../crypto/time.js";
import type { TaskError } from "../protocol/errors.js";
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

export function handleFailure(gate: OpenGate): ErrorRequestHandler {
  return async (failure, _request, response, _next) => {
    // Express marks what it could not read, such as a path with a broken escape, with a 4xx status.
    if (failure instanceof HttpError || (failure?.status >= 400 && failure.status < 500)) {
      const { code, message } = failure instanceof HttpError ? failure : badRequest("The request cannot be read.");
      response.status(failure.status).json({ code, message });
      return;
    }
    const error = await asTaskError(gate, failure);
    gate.metrics.countIfTurnedAway(error);
    response
      .status(error.httpStatus)
      .set(retryHeader(error, gate.clock()))
      .json({ code: error.code, message: error.message });
  };
}
