import type { Response } from "express";
import type { Permit, Result } from "../enforcer.js";

/** 202 and redirects say nothing of the effect, and a 408 or a 5xx may come after it. */
function resultOf(status: number): Result {
  if ((status >= 200 && status < 300 && status !== 202) || status === 304) return "succeeded";
  return status >= 400 && status < 500 && status !== 408 ? "failed" : "unknown";
}

/** Reports how the handler ends. Only an answer that was sent whole and in time says anything but `unknown`. */
export function watchOutcome(response: Response, permit: Permit, timeLimit: number): void {
  const timer = setTimeout(() => permit.finish("unknown"), timeLimit);
  response.once("finish", () => permit.finish(resultOf(response.statusCode)));
  response.once("close", () => {
    clearTimeout(timer);
    void permit.finish("unknown");
  });
  holdBackUnknown(response, permit);
}

/** Delays the response until an unknown outcome is reported, since the agent's retry may reach another instance. */
function holdBackUnknown(response: Response, permit: Permit): void {
  const end = response.end.bind(response) as (...args: unknown[]) => Response;
  response.end = (...args: unknown[]): Response => {
    if (resultOf(response.statusCode) !== "unknown") return end(...args);
    // This sends nothing yet, but later middleware sees that the request has its answer.
    if (!response.headersSent) response.writeHead(response.statusCode);
    permit
      .finish("unknown")
      .then(() => end(...args))
      .catch((error: Error) => response.destroy(error));
    return response;
  };
}
