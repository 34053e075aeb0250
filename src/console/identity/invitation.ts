import type { Signer } from "../../crypto/keys.js";
import { withProof } from "../../crypto/proof.js";
import { GATE_URL } from "../session.js";

/** The secret of a one-time link. Reading it takes it out of the address bar. */
export function takeInvitation(): string | undefined {
  const invitation = /^#\/enrol\/(.+)$/.exec(location.hash)?.[1];
  if (invitation) history.replaceState(null, "", "#/queue");
  return invitation;
}

export interface FailedInvitation {
  problem: string;
  /** Absent when the link is used or has expired. The address bar no longer holds it. */
  retry?(): void;
}

/** Undefined when it worked. */
export async function acceptInvitation(
  invitation: string,
  signer: Signer,
): Promise<{ problem: string; final?: boolean } | undefined> {
  const request = await withProof({ did: signer.did, invitation }, signer, { proofPurpose: "authentication" });
  try {
    const response = await fetch(`${GATE_URL}/supervisor/enrolment`, {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify(request),
    });
    return response.ok ? undefined : { problem: (await response.json()).message, final: response.status === 403 };
  } catch {
    return { problem: "The gate could not be reached when you opened your link." };
  }
}
