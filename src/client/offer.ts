import { verifyProof } from "../crypto/proof.js";
import { CREDENTIAL_KINDS, type OfferedCredential } from "../evidence/credential.js";
import { OFFER } from "../protocol/catalogue.js";
import type { TaskDocument } from "../protocol/document.js";
import type { IssueRequest } from "../protocol/payloads.js";
import { type Connection, GateError } from "./connection.js";

export type Offer = TaskDocument<IssueRequest & { credential: OfferedCredential }>;

/** Checks an offered credential before the agent signs it, since the signature binds the agent. */
export async function checkOffer(connection: Connection, value: unknown, applicationId: string): Promise<Offer> {
  const offer = (await connection.check(value)) as unknown as Offer;
  // The credential may be from before a rotation. The current key has signed the offer that holds it.
  const keys = await connection.keys();
  const { agent, verdict, tierGrant, gates, credential } = offer.payload;
  const subject = credential?.credentialSubject;
  const kind = verdict === "validated" || verdict === "failedHeldOut" ? CREDENTIAL_KINDS[verdict] : undefined;
  const passed = Array.isArray(gates)
    ? gates.filter((result) => result?.passed === true).map((result) => result.gate)
    : [];
  const expected = { signer: credential?.issuer, now: connection.clock(), purpose: "assertionMethod" } as const;

  const checks: [holds: boolean, otherwise: string][] = [
    [offer.type === OFFER.type, "it is not an offer"],
    [agent === connection.signer.did && subject?.id === agent, "it is for another agent"],
    [
      offer.payload.applicationId === applicationId && subject?.applicationId === applicationId,
      "it is for another application",
    ],
    [
      gates?.length === 2 && passed.includes("understandingChallenge") && passed.includes("supervisorApproval"),
      "it does not show both gates passed",
    ],
    [
      kind !== undefined && subject?.relationship === kind.relationship && [credential.type].flat().includes(kind.type),
      "its credential does not fit its verdict",
    ],
    [subject?.verdict === verdict && subject?.tier === tierGrant?.tier, "its credential gives another verdict or tier"],
    [
      keys.has(credential?.issuer) &&
        (await verifyProof(credential, credential.proof, expected, connection.verifier)).state === "valid",
      "its credential is not signed by the gate",
    ],
  ];
  const failed = checks.find(([holds]) => !holds);
  if (failed) throw new GateError("replyUntrusted", `The offer was not signed, because ${failed[1]}.`);
  return offer;
}
