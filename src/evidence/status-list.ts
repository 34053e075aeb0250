import { base64urlnopad } from "@scure/base";
import type { JsonObject } from "../crypto/json.js";
import { timestamp } from "../crypto/time.js";

// W3C Bitstring Status List 1.0.

export const VC_CONTEXT = "https://www.w3.org/ns/credentials/v2";

/** The standard's minimum, which hides one credential among many. */
export const STATUS_LIST_LENGTH = 131_072;

export type StatusPurpose = "revocation" | "suspension";

export type StatusEntry = {
  id: string;
  type: "BitstringStatusListEntry";
  statusPurpose: StatusPurpose;
  statusListIndex: string;
  statusListCredential: string;
};

export function statusEntry(listUrl: string, index: number, statusPurpose: StatusPurpose): StatusEntry {
  return {
    id: `${listUrl}#${index}`,
    type: "BitstringStatusListEntry",
    statusPurpose,
    statusListIndex: String(index),
    statusListCredential: listUrl,
  };
}

export function emptyBits(): Uint8Array {
  return new Uint8Array(STATUS_LIST_LENGTH / 8);
}

/** Index 0 is the first byte's most significant bit. */
export function setBit(bits: Uint8Array, index: number, value = true): void {
  const [byte, mask] = [Math.floor(index / 8), 0x80 >> (index % 8)];
  bits[byte] = value ? (bits[byte] ?? 0) | mask : (bits[byte] ?? 0) & ~mask;
}

export async function encodeList(bits: Uint8Array): Promise<string> {
  const gzipped = new Blob([Uint8Array.from(bits)]).stream().pipeThrough(new CompressionStream("gzip"));
  return `u${base64urlnopad.encode(new Uint8Array(await new Response(gzipped).arrayBuffer()))}`;
}

export function draftStatusList(list: {
  gate: string;
  url: string;
  purpose: StatusPurpose;
  encodedList: string;
  now: number;
}): JsonObject {
  return {
    "@context": [VC_CONTEXT],
    id: list.url,
    type: ["VerifiableCredential", "BitstringStatusListCredential"],
    issuer: list.gate,
    validFrom: timestamp(list.now),
    credentialSubject: {
      id: `${list.url}#list`,
      type: "BitstringStatusList",
      statusPurpose: list.purpose,
      encodedList: list.encodedList,
    },
  };
}
