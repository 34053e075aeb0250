import type { OpenGate } from "../open-gate.js";
import { overloaded } from "./refusals.js";

/** Runs a relying party's request on `items`, each of which will be a write. It is charged as that many requests. */
export async function withinLimits<Result>(
  { rateLimits, capacity, clock }: OpenGate,
  did: string,
  items: readonly object[],
  run: () => Promise<Result>,
): Promise<Result> {
  // The request itself has been counted already.
  const more = items.length - 1;
  if (!capacity.enter("relyingParty", "http", more)) throw overloaded(clock());
  try {
    rateLimits.chargeMore(did, { requests: more, bytes: Buffer.byteLength(JSON.stringify(items)) });
    return await run();
  } finally {
    capacity.leave("relyingParty", "http", more);
  }
}
