import { digest } from "../../crypto/digest.js";
import type { JsonObject } from "../../crypto/json.js";
import { formatDuration, MINUTE } from "../../crypto/time.js";
import type { PolicyTerms } from "../../policy/published.js";
import { ourExt } from "../../protocol/catalogue.js";
import type { SignedStatus } from "../bundle.js";
import type { Credential } from "../credential.js";
import { ensure, type Known, part, unknown } from "./checklist.js";
import { isByCurrentKey, signerOf } from "./keys.js";
import { statusShape } from "./shapes.js";
import { signedBy } from "./signatures.js";

const CLOCK_SKEW = MINUTE;

/** A gate never signs a future time, so one means that its clock or ours is wrong. */
function ageOf(time: string, now: number): number {
  const age = now - Date.parse(time);
  if (age >= -CLOCK_SKEW) return age;
  throw unknown(`it is dated ${time}, which is ahead of this clock`);
}

export function withinValidity({ credential }: Known<"credential">, now: number, terms?: PolicyTerms): void {
  const { validFrom, validUntil } = credential;
  const lifetime = Date.parse(validUntil) - Date.parse(validFrom);
  ensure(now < Date.parse(validUntil), `it expired at ${validUntil}`);
  ensure(lifetime <= (terms?.credentialLifetime ?? lifetime), "it lasts longer than the policy allows");
  ageOf(validFrom, now);
}

export async function signedForBundle(bundle: JsonObject, { keys }: Known<"keys">): Promise<SignedStatus> {
  const status = part<SignedStatus>(bundle.status, "status", statusShape);
  await signedBy(signerOf(status, keys), status, status.proof, "its proof");
  const { policy, checkpoint } = status.covers;
  for (const [name, covered] of Object.entries({ credential: status.credentialId, policy, checkpoint })) {
    ensure(!(name in bundle) || digest(bundle[name]) === covered, `it was signed for another ${name}`);
  }
  isByCurrentKey(status, keys);
  return status;
}

/** What the gate adds to a status. Bundles from before `scope` was added have only the credential's. */
export function termsInForce({ status }: Known<"status">): { standing: string; validUntil?: string; scope?: string[] } {
  return ourExt(status) as ReturnType<typeof termsInForce>;
}

/** Only a suspension is ever undone, so any other "no" needs no fresh status. */
export function wasInForce({ status }: Known<"status">, now: number, maxAge: number, credential?: Credential): void {
  const { standing, validUntil = "" } = termsInForce({ status });
  ensure(!status.revoked, `it was revoked or replaced at ${status.revokedAt}`);
  if (standing === "suspended") isFresh({ status }, now, maxAge);
  ensure(standing === "admitted", `the gate says that it is ${standing}`);
  const endsEarly = Date.parse(validUntil) < Date.parse(credential?.validUntil ?? "");
  ensure(!endsEarly || now < Date.parse(validUntil), `a later version of the policy ended it at ${validUntil}`);
}

export function isFresh({ status }: Known<"status">, now: number, maxAge: number): void {
  if (ageOf(status.asOf, now) <= maxAge) return;
  throw unknown(`it was signed at ${status.asOf}, over ${formatDuration(maxAge)} ago; fetch the bundle again`);
}
