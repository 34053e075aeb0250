import type { IncomingMessage, ServerResponse } from "node:http";
import type { RequestHandler } from "express";
import type { OpenGate } from "../open-gate.js";
import { bearerOf } from "../routes/authzen/caller.js";
import { overloaded, stopping } from "./refusals.js";
import { listedRole } from "./roles.js";

/** A supervisor needs these before they have any way to say who they are. */
const UNCOUNTED = /^\/(\.well-known\/admission-gate$|console(\/|$))/;

/** The limits on every route but /trust-tasks. Here a caller is known by its bearer token. */
export function limitRequests(gate: OpenGate): RequestHandler {
  return async (request, response, next) => {
    if (gate.draining || !UNCOUNTED.test(request.path))
      await admitRequest(gate, request, response, request.path.startsWith("/supervisor/"));
    next();
  };
}

/** Throws if the request is over a limit. Resolves to the DID behind its bearer token, if it has a good one. */
export async function admitRequest(
  gate: OpenGate,
  request: IncomingMessage,
  response: ServerResponse,
  isSupervising = false,
): Promise<string | undefined> {
  const { rateLimits, capacity, clock } = gate;
  if (gate.draining) throw stopping(clock());
  const did = await bearerOf(gate, request.headers.authorization);
  const role = listedRole(gate.settings, did, isSupervising) ?? "stranger";
  rateLimits.charge(rateLimits.arrive(request), { role, did });

  // A stranger only reads here, and waits on nothing but the database, which has its own timeouts.
  if (role !== "stranger" && !response.closed) {
    if (!capacity.enter(role, "http")) throw overloaded(clock());
    response.once("close", () => capacity.leave(role, "http"));
  }
  return did;
}
