import { GateError } from "../../client/connection.js";
import type { Signer } from "../../crypto/keys.js";
import { withProof } from "../../crypto/proof.js";
import { GATE_URL } from "../session.js";

/** The secret of a one-time link. Reading it takes it out of the address bar. */
export function takeInvitation(): string | undefined {
  const invitation = /^#\/enrol\/(.+)$/.exec(location.hash)?.[1];
  if (invitation) history.replaceState(null, "", "#/queue");
  return invitation;
}

export async function acceptInvitation(invitation: string, signer: Signer): Promise<void> {
  const request = await withProof({ did: signer.did, invitation }, signer, { proofPurpose: "authentication" });
  const response = await fetch(`${GATE_URL}/supervisor/enrolment`, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify(request),
  });
  if (!response.ok) throw new GateError("requestRefused", (await response.json()).message, response.status);
}
