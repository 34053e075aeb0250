import { digest } from "../../crypto/digest.js";
import type { JsonObject } from "../../crypto/json.js";
import { formatDuration, MINUTE } from "../../crypto/time.js";
import type { PolicyTerms } from "../../policy/published.js";
import { ourExt } from "../../protocol/catalogue.js";
import type { SignedStatus } from "../bundle.js";
import { ensure, type Facts, part, unknown } from "./checklist.js";
import { statusShape } from "./shapes.js";
import { signedBy } from "./signatures.js";

const CLOCK_SKEW = MINUTE;

/** A gate dates nothing ahead, so a time to come means that one of the two clocks is wrong. */
function ageOf(time: string, now: number): number {
  const age = now - Date.parse(time);
  if (age >= -CLOCK_SKEW) return age;
  throw unknown(`it is dated ${time}, which is ahead of this clock`);
}

export function withinValidity({ credential }: Facts<"credential">, now: number, terms?: PolicyTerms): void {
  const { validFrom, validUntil } = credential;
  const lifetime = Date.parse(validUntil) - Date.parse(validFrom);
  ensure(now < Date.parse(validUntil), `it expired at ${validUntil}`);
  ensure(lifetime <= (terms?.credentialLifetime ?? lifetime), "it lasts longer than the policy allows");
  ageOf(validFrom, now);
}

export async function signedForBundle(bundle: JsonObject, gate: string): Promise<SignedStatus> {
  const status = part<SignedStatus>(bundle.status, "status", statusShape);
  await signedBy(gate, status, status.proof, "its proof");
  const { policy, checkpoint } = status.covers;
  for (const [name, covered] of Object.entries({ credential: status.credentialId, policy, checkpoint })) {
    ensure(!(name in bundle) || digest(bundle[name]) === covered, `it was signed for another ${name}`);
  }
  return status;
}

/** Needs no fresh status: nothing that ends a credential is ever undone. */
export function wasInForce({ status }: Facts<"status">): void {
  const { standing } = ourExt(status);
  ensure(!status.revoked, `it was revoked or replaced at ${status.revokedAt}`);
  ensure(standing === "admitted", `the gate says that it is ${standing}`);
}

export function isFresh({ status }: Facts<"status">, now: number, maxAge: number): void {
  if (ageOf(status.asOf, now) <= maxAge) return;
  throw unknown(`it was signed at ${status.asOf}, over ${formatDuration(maxAge)} ago; fetch the bundle again`);
}
