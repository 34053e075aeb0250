import type { JsonObject } from "../crypto/json.js";
import { type Verifier, verifyProof } from "../crypto/proof.js";
import type { TaskDocument } from "./document.js";
import { malformed, TaskError } from "./errors.js";
import { CONSEQUENTIAL, checkFreshness, TIMELESS } from "./freshness.js";

export interface Consumer {
  did: string;
  /** The DIDs that it had before, under which it may still be addressed. */
  formerly?: readonly string[];
  verifier: Verifier;
  now: number;
  /** Who the transport says is calling. It is compared with the issuer, and never excuses a proof. */
  transportSender?: string;
}

export interface EnvelopeRules {
  /** A consequential task changes state or reveals a secret, and so needs a time of issue. */
  consequential: boolean;
  proof: "required" | "optional";
}

export interface Envelope {
  /** The issuer, when a proof shows that it sent the document. */
  sender?: string;
  /** When the document stops being acceptable. */
  windowEnd: number;
}

/** The framework's checks of time, parties and proof, cheapest first. Servers run them on requests, clients on replies. */
export async function checkEnvelope(
  document: TaskDocument,
  rules: EnvelopeRules,
  consumer: Consumer,
): Promise<Envelope> {
  const window = rules.consequential || document.issuedAt ? CONSEQUENTIAL : TIMELESS;
  const windowEnd = checkFreshness(document, window, consumer.now);
  const issuer = checkParties(document, consumer);
  if (document.proof === undefined) {
    if (rules.proof === "required") throw new TaskError("proofRequired", "This task needs a proof by its issuer.");
    return { windowEnd };
  }
  const result = await verifyProof(document, document.proof, { signer: issuer, now: consumer.now }, consumer.verifier);
  if (result.state === "valid") return { sender: issuer, windowEnd };
  throw result.state === "invalid"
    ? new TaskError("proofInvalid", "The proof does not verify.", { cause: result.reason })
    : new TaskError("indeterminate", "The issuer's keys could not be obtained.", { cause: result.reason });
}

function checkParties({ issuer, recipient }: TaskDocument, { did, formerly, transportSender }: Consumer): string {
  if (recipient !== undefined && recipient !== did && !formerly?.includes(recipient)) {
    throw new TaskError("wrongRecipient", "The document is addressed to someone else.");
  }
  if (issuer !== undefined && transportSender !== undefined && issuer !== transportSender) {
    throw new TaskError("identityMismatch", "The issuer is not the party that the bearer token names.");
  }
  if (issuer === undefined || recipient === undefined) throw malformed('This task needs "issuer" and "recipient".');
  return issuer;
}

/** For a payload that has passed its schema. */
export function checkCriticalExtensions(payload: JsonObject, understood: readonly string[]): void {
  const { ext = {}, extCritical = [] } = payload as { ext?: JsonObject; extCritical?: string[] };
  if (!extCritical.every((namespace) => Object.hasOwn(ext, namespace))) {
    throw malformed('"extCritical" names an extension that "ext" does not hold.');
  }
  if (!extCritical.every((namespace) => understood.includes(namespace))) {
    throw new TaskError("unsupportedExtension", "A critical extension is not implemented here.");
  }
}
