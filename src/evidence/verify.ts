import { isWholeDid } from "../crypto/did.js";
import type { KeyChange } from "../crypto/key-history.js";
import { ed25519KeyOf } from "../crypto/keys.js";
import { MINUTE } from "../crypto/time.js";
import { scopeWithin } from "../policy/scope.js";
import { readBundle } from "./bundle.js";
import { hasStatement, isTrustedSupervisor, signedBySupervisor } from "./checks/approval.js";
import { type Check, Checklist, given, type Known } from "./checks/checklist.js";
import { isFresh, signedForBundle, termsInForce, wasInForce, withinValidity } from "./checks/freshness.js";
import { establishKeys, isNamedByFirstDid } from "./checks/keys.js";
import { belongToCredential, bothGatesPassed, includedInLedger } from "./checks/ledger.js";
import { nothingAdded } from "./checks/members.js";
import { signedByBothParties } from "./checks/signatures.js";
import { admitsAgent, namedByCredential, scoreMeetsThreshold, tierFollowsFromScore } from "./checks/terms.js";
import { cosignedByEach, witnessOptionProblem } from "./checks/witnesses.js";
import type { Cosignature } from "./witnessed.js";

export type { EvidenceBundle } from "./bundle.js";
export type { Check };

export interface VerifyOptions {
  /** The DID of the gate that you trust: its first, if it has had several. Never take it from the bundle. */
  gate: string;
  /** The `keyHistory` of an earlier result. Keys that it retires are refused, and so is a history that departs from it. */
  keyHistory?: readonly KeyChange[];
  /** The id of the policy that the agent must be admitted under. Default: any of the gate's. */
  policy?: string;
  /** The DID of a supervisor whom you trust, or several. One of them must have signed the approval. */
  supervisor?: string | string[];
  /** How old the signed status may be, in milliseconds. Default: five minutes. */
  maxAge?: number;
  /** Milliseconds since the epoch. */
  now?: number;
  /** The verifier key of a witness, or several. Each must have co-signed a checkpoint that holds the admission. */
  witness?: string | string[];
}

export interface VerifiedAdmission {
  agent: string;
  credentialId: string;
  policy: string;
  policyVersion: string;
  tier: number;
  /** What was in force when the status was signed. A later version of the policy may have narrowed the signed scope. */
  scope: string[];
  supervisor: string;
  /** False when only the gate says that the supervisor approved. */
  supervisorSigned: boolean;
  /** The issuers of the attestations that the policy required. */
  accountable: string[];
  validUntil: string;
  statusAsOf: string;
  /** With the `witness` option: one for each. */
  witnesses?: Cosignature[];
}

/** `refuted` means established that the agent is not admitted; `unknown`, that the evidence is stale or incomplete. */
export type Verification = { checks: Check[]; keyHistory?: readonly KeyChange[] } & (
  | { outcome: "admitted"; admission: VerifiedAdmission }
  | { outcome: "refuted" | "unknown"; admission?: undefined }
);

/**
 * Verifies an evidence bundle, given as JSON text, its bytes or the parsed object. It uses no network.
 * Throws with the code `notABundle` or `usage` when there is nothing to verify, or no gate to verify it against.
 *
 * @example
 * const { outcome, admission } = await verify(bundle, { gate: "did:key:z6Mk…", policy: "payments" });
 * if (outcome === "admitted") grant(admission.agent, admission.scope);
 */
export async function verify(source: unknown, options: VerifyOptions): Promise<Verification> {
  const { gate, policy, maxAge = 5 * MINUTE, now = Date.now() } = checked(options);
  const bundle = readBundle(source);
  const list = new Checklist();

  const keys = await establishKeys(list, bundle, gate, options.keyHistory);
  const credential = await list.establish("signatures", () => signedByBothParties(bundle.credential, given({ keys })));
  const proven = await list.establish("ledger", () => includedInLedger(bundle, given({ keys })));
  const entries = await list.establish("entries", () => belongToCredential(given({ proven, credential })));
  const supervisor = await list.establish("gates", () => bothGatesPassed(given({ entries, keys }), bundle.supervisor));
  const terms = await list.establish("policy", () => namedByCredential(given({ credential }), bundle.policy, policy));
  await list.establish("score", () => scoreMeetsThreshold(given({ entries, terms })));
  await list.establish("tier", () => tierFollowsFromScore(given({ credential, entries, terms })));
  await list.establish("verdict", () => admitsAgent(given({ credential })));
  await list.establish("validity", () => withinValidity(given({ credential }), now, terms));
  const status = await list.establish("status", () => signedForBundle(bundle, given({ keys })));
  const witnessKeys = [options.witness ?? []].flat();
  const cosigned = () => {
    isNamedByFirstDid(given({ keys }), gate);
    return cosignedByEach(witnessKeys, given({ entries, status }), bundle.checkpoint, now);
  };
  const witnesses = witnessKeys.length > 0 ? await list.establish("witnesses", cosigned) : undefined;
  await list.establish("standing", () => wasInForce(given({ status }), now, maxAge, credential));
  await list.establish("freshness", () => isFresh(given({ status }), now, maxAge));
  const trusted = [options.supervisor ?? []].flat();
  if (trusted.length > 0) await list.establish("supervisor", () => isTrustedSupervisor(given({ supervisor }), trusted));
  if (trusted.length > 0 || hasStatement(status, supervisor))
    await list.establish("approval", () =>
      signedBySupervisor(given({ credential, entries, supervisor, status, keys })),
    );
  await list.establish("members", () => nothingAdded(bundle));

  const { state, checks } = list;
  const history = keys?.changes.length ? { keyHistory: keys.changes } : {};
  if (state !== "established") return { outcome: state, checks, ...history };
  const admission = admissionOf(given({ credential, supervisor, status }));
  return { outcome: "admitted", admission: { ...admission, ...(witnesses && { witnesses }) }, checks, ...history };
}

function checked(options: VerifyOptions): VerifyOptions {
  const { gate, maxAge = 0, now = 0 } = options ?? {};
  const wrongCall = (problem: string): Error => Object.assign(new TypeError(problem), { code: "usage" });
  if (!ed25519KeyOf(String(gate))) throw wrongCall("The gate must be given as its whole DID, did:key:z6Mk…");
  const witnessProblem = witnessOptionProblem(options.witness);
  if (witnessProblem) throw wrongCall(witnessProblem);
  if (typeof maxAge !== "number" || !(maxAge >= 0) || !Number.isFinite(now))
    throw wrongCall("maxAge and now must be numbers of milliseconds.");
  const supervisors = options.supervisor === undefined ? undefined : [options.supervisor].flat();
  if (supervisors && !(supervisors.length > 0 && supervisors.every(isWholeDid)))
    throw wrongCall("A supervisor must be given as their whole DID, did:key:z6Mk…");
  return options;
}

function admissionOf({
  credential,
  supervisor,
  status,
}: Known<"credential" | "supervisor" | "status">): VerifiedAdmission {
  const { id: agent, policy, policyVersion, tier, scope: signed, accountable = [] } = credential.credentialSubject;
  const { credentialId, asOf: statusAsOf } = status;
  const { scope: current = signed, validUntil: end = credential.validUntil } = termsInForce({ status });
  // The status can narrow what both sides signed, but never add to it.
  const scope = current.filter((entry) => scopeWithin([entry], signed));
  const validUntil = Date.parse(end) < Date.parse(credential.validUntil) ? end : credential.validUntil;
  const approval = { supervisor, supervisorSigned: hasStatement(status, supervisor) };
  return { agent, credentialId, policy, policyVersion, tier, scope, ...approval, accountable, validUntil, statusAsOf };
}
