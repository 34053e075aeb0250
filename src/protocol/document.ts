import { isJsonObject, type JsonObject } from "../crypto/json.js";
import type { Signer } from "../crypto/keys.js";
import { type Proof, withProof } from "../crypto/proof.js";
import { timestamp } from "../crypto/time.js";
import { ERROR_TYPE, malformed, type TaskError } from "./errors.js";
import { parseTypeUri } from "./type-uri.js";

/** A Trust Task document. Members not named here are kept, since proofs cover them, but never acted on. */
export interface TaskDocument<Payload = JsonObject> {
  id: string;
  type: string;
  issuer?: string;
  recipient?: string;
  issuedAt?: string;
  expiresAt?: string;
  threadId?: string;
  parentThreadId?: string;
  payload: Payload;
  proof?: Proof;
}

const isText = (value: unknown): value is string => typeof value === "string" && value !== "";
const isContext = (value: unknown): boolean => typeof value === "string" || (typeof value === "object" && !!value);

const MEMBERS: [name: string, presence: "required" | "optional", holds: (value: unknown) => boolean, what: string][] = [
  ["id", "required", isText, "a non-empty string"],
  ["type", "required", isText, "a Trust Task type URI"],
  ["payload", "required", isJsonObject, "an object"],
  ["issuer", "optional", isText, "a non-empty string"],
  ["recipient", "optional", isText, "a non-empty string"],
  ["issuedAt", "optional", isText, "a timestamp"],
  ["expiresAt", "optional", isText, "a timestamp"],
  ["threadId", "optional", isText, "a non-empty string"],
  ["parentThreadId", "optional", isText, "a non-empty string"],
  ["proof", "optional", isJsonObject, "one object"],
  ["ceremony", "optional", isJsonObject, "an object"],
  ["@context", "optional", isContext, "a string, an array or an object"],
];

export function asDocument(value: unknown): TaskDocument {
  if (!isJsonObject(value)) throw malformed("The body must be one JSON object.");
  for (const [name, presence, holds, what] of MEMBERS) {
    const mayBeAbsent = presence === "optional" && value[name] === undefined;
    if (!mayBeAbsent && !holds(value[name])) throw malformed(`"${name}" must be ${what}.`);
  }
  return value as unknown as TaskDocument;
}

/** A new document's id and time of issue. A stored reply keeps them, so that a repeat is identical. */
export interface Stamp {
  id: string;
  issuedAt: string;
}

export function newStamp(now: number): Stamp {
  return { id: `urn:uuid:${crypto.randomUUID()}`, issuedAt: timestamp(now) };
}

/** Ed25519 is deterministic, so the same document always gets the same proof. */
export function signDocument<Payload>(document: TaskDocument<Payload>, signer: Signer): Promise<TaskDocument<Payload>> {
  return withProof(document, signer, { created: document.issuedAt, proofPurpose: "assertionMethod" });
}

type Addressing = Pick<TaskDocument, "recipient" | "threadId" | "parentThreadId">;

/** The fields needed to address a reply, as far as they can be read from a request that may be malformed. */
function addressingOf(request: Partial<TaskDocument>): Addressing {
  const text = (value: unknown): string | undefined => (isText(value) ? value : undefined);
  return {
    recipient: text(request.issuer),
    threadId: text(request.threadId) ?? text(request.id),
    parentThreadId: text(request.parentThreadId),
  };
}

export function successReply<P>(request: TaskDocument, payload: P, issuer: string, stamp: Stamp): TaskDocument<P> {
  const type = `${request.type.replace(/#request$/, "")}#response`;
  return { type, issuer, ...addressingOf(request), payload, ...stamp };
}

export function errorReply(
  request: Partial<TaskDocument>,
  error: TaskError,
  issuer: string,
  stamp: Stamp,
): TaskDocument {
  const id = isText(request.id) && error.code !== "identityMismatch" ? request.id : undefined;
  const inResponseTo = parseTypeUri(request.type) && { typeUri: request.type, id };
  return { ...stamp, type: ERROR_TYPE, issuer, ...addressingOf(request), payload: { ...error.payload, inResponseTo } };
}
