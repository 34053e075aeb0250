import type { Envelope } from "../../client/authorization.js";
import { Refused } from "../../client/refusal.js";
import { digest } from "../../crypto/digest.js";
import { TaskError } from "../../protocol/errors.js";
import type { Decision } from "../../protocol/payloads.js";
import type { Statement } from "./request-proof.js";

/**
 * Asks for a decision in a document whose id comes from the agent's proof. The gate takes one document for each id,
 * so a proof serves once across all instances of a service and their restarts, and they need share nothing.
 */
export async function decideOnce(
  { agent, id }: Statement,
  ask: (envelope: Envelope) => Promise<Decision>,
): Promise<Decision> {
  // With a random thread, no two instances ever send what the gate would take for a resend.
  const envelope = { id: `urn:admission-gate:request:${digest([agent, id])}`, threadId: crypto.randomUUID() };
  try {
    return await ask(envelope);
  } catch (error) {
    const used = error instanceof TaskError && error.code === "idConflict";
    throw used ? new Refused("proofUsed", "This proof has been used already. Sign each request anew.") : error;
  }
}
