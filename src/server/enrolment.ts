import { randomSalt } from "../crypto/digest.js";
import { isJsonObject } from "../crypto/json.js";
import { ed25519KeyOf } from "../crypto/keys.js";
import { verifyProof } from "../crypto/proof.js";
import { sha256Hex } from "../crypto/sha256.js";
import { MINUTE } from "../crypto/time.js";
import { recordRoles } from "../gate/roles/record.js";
import { HomeError } from "./home.js";
import { badRequest, HttpError } from "./http.js";
import type { OpenGate } from "./open-gate.js";
import { addSupervisor } from "./supervisor-list.js";

export const INVITATION_LIFETIME = 15 * MINUTE;

/** Held in memory alone, and only as a hash, so that a gate which has invited nobody has nothing to guess at. */
const invitations = new WeakMap<OpenGate, { hash: string; expiresAt: number }>();

/**
 * A link that makes the first browser to open it a supervisor of every policy. It replaces any earlier one.
 * The secret is in the fragment, which browsers keep out of request lines, logs and referrers.
 */
export function inviteSupervisor(gate: OpenGate): string {
  const secret = randomSalt();
  invitations.set(gate, { hash: sha256Hex(secret), expiresAt: gate.clock() + INVITATION_LIFETIME });
  return `${gate.url}/console/#/enrol/${secret}`;
}

/** `request` is `{did, invitation}`, with a proof by that DID. */
export async function enrol(gate: OpenGate, request: unknown): Promise<void> {
  const { did, invitation, proof } = isJsonObject(request) ? request : ({} as Record<string, unknown>);
  if (typeof did !== "string" || !ed25519KeyOf(did) || typeof invitation !== "string") {
    throw badRequest("Send an Ed25519 did:key and an invitation.");
  }
  const expected = { signer: did, now: gate.clock(), purpose: "authentication" as const };
  if ((await verifyProof({ did, invitation }, proof, expected, gate.verifier)).state !== "valid") {
    throw badRequest("The proof does not show that you hold that key.");
  }
  const spent = spend(gate, invitation);
  try {
    const supervisors = await addSupervisor(gate.home, { did, name: "Invited supervisor" });
    gate.settings = { ...gate.settings, supervisors };
    await recordRoles(gate);
    gate.log.info({ supervisor: did }, "a supervisor enrolled by invitation");
  } catch (error) {
    invitations.set(gate, spent);
    throw error instanceof HomeError
      ? new HttpError(409, "settingsBusy", `The key could not be added: ${error.message}.`)
      : error;
  }
}

/** With no pause between the check and the removal, so that two browsers cannot both use it. */
function spend(gate: OpenGate, secret: string): { hash: string; expiresAt: number } {
  const invitation = invitations.get(gate);
  if (invitation?.hash !== sha256Hex(secret) || gate.clock() >= invitation.expiresAt) {
    throw new HttpError(403, "invitationInvalid", "This link has been used, or has expired.");
  }
  invitations.delete(gate);
  return invitation;
}
