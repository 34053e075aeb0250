import { sha256 as hash } from "@noble/hashes/sha2.js";
import { bytesToHex, utf8ToBytes } from "@noble/hashes/utils.js";

export function sha256(data: string | Uint8Array): Uint8Array {
  return hash(typeof data === "string" ? utf8ToBytes(data) : data);
}

export function sha256Hex(data: string | Uint8Array): string {
  return bytesToHex(sha256(data));
}
