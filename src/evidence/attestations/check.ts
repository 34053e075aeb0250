import { canonicalJson, isJsonObject, type JsonObject } from "../../crypto/json.js";
import type { Verifier } from "../../crypto/proof.js";
import { MINUTE, parseTimestamp } from "../../crypto/time.js";
import { VC_CONTEXT } from "../status-list.js";
import { idOf, listOf, type OpenSecured, type SignedClaims, Unaccepted } from "./claims.js";
import { openJcs } from "./jcs.js";

const MAX_LENGTH = 16 * 1024;
const CLOCK_SKEW = MINUTE;
const DATA_MODELS: unknown[] = [VC_CONTEXT, "https://www.w3.org/2018/credentials/v1"];

const SUITES = new Map<unknown, OpenSecured>([
  ["eddsa-jcs-2022", openJcs],
  ["ecdsa-jcs-2019", openJcs],
  // The JSON-LD libraries are slow to load, and most gates never need them.
  ["Ed25519Signature2020", async (...args) => (await import("./ed25519-2020.js")).openEd25519Signature2020(...args)],
]);

export interface Expected {
  type: string;
  issuers: readonly string[];
  subject: string;
  now: number;
}

export interface Attested {
  issuer: string;
  digest: string;
}

/** Checks a credential from another party's tools. Throws an {@link Unaccepted} that says why it will not do. */
export async function checkAttestation(
  credential: JsonObject,
  expected: Expected,
  verifier: Verifier,
): Promise<Attested> {
  const { proof: proofs, ...document } = credential;
  if (canonicalJson(credential).length > MAX_LENGTH) throw new Unaccepted(`it is over ${MAX_LENGTH} characters`);
  if (!DATA_MODELS.includes(listOf(document["@context"])[0]))
    throw new Unaccepted("it lacks the W3C credentials @context");
  const issuer = expected.issuers.find((listed) => listed === idOf(document.issuer));
  if (!issuer) throw new Unaccepted("its issuer is not one that the policy lists");

  const { open, proof } = issuersProof(proofs, issuer);
  const claims = await open({ document, proof, issuer }, expected.now, verifier);
  requireFit(claims, expected);
  requireValidity(claims, expected.now);
  // Last, since an established "no" outranks it.
  if (claims.hasStatus)
    throw new Unaccepted("it has a credentialStatus, which this gate cannot check", "indeterminate");
  return { issuer, digest: claims.digest };
}

/** Only one is tried, so that more proofs cost no more work. */
function issuersProof(proofs: unknown, issuer: string): { open: OpenSecured; proof: JsonObject } {
  for (const proof of listOf(proofs).filter(isJsonObject)) {
    const { type, cryptosuite, verificationMethod: key } = proof;
    const open = SUITES.get(cryptosuite ?? type);
    if (open && typeof key === "string" && key.startsWith(`${issuer}#`)) return { open, proof };
  }
  throw new Unaccepted("it has no eddsa-jcs-2022 or Ed25519Signature2020 proof by its issuer");
}

function requireFit({ types, subjects }: SignedClaims, { type, subject }: Expected): void {
  const absent = ["VerifiableCredential", type].find((wanted) => !types.includes(wanted));
  if (absent) throw new Unaccepted(`what was signed is not of the type ${absent}`);
  if (!subjects.includes(subject)) throw new Unaccepted("its subject is not this agent");
}

function requireValidity({ notBefore, notAfter }: SignedClaims, now: number): void {
  const timeOf = (text: unknown): number => {
    const time = parseTimestamp(text);
    if (time === undefined) throw new Unaccepted("one of its times is not like 2030-01-31T12:00:00Z");
    return time;
  };
  const early = notBefore.find((from) => timeOf(from) > now + CLOCK_SKEW);
  if (early) throw new Unaccepted(`it is not valid until ${early}`);
  const late = notAfter.find((until) => now >= timeOf(until));
  if (late) throw new Unaccepted(`it expired at ${late}`);
}
