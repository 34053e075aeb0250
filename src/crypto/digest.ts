import { canonicalJson } from "./json.js";
import { sha256Hex } from "./sha256.js";

/** SHA-256 of a value's RFC 8785 bytes, in lowercase hex. */
export function digest(value: unknown): string {
  return sha256Hex(canonicalJson(value));
}

/** 122 random bits, to hide a guessable value behind its digest. */
export function randomSalt(): string {
  return crypto.randomUUID();
}
