import { concatBytes } from "@noble/hashes/utils.js";
import { base58 } from "@scure/base";

export type Curve = "Ed25519" | "P-256";

/** 32 bytes for Ed25519; an uncompressed point for P-256. */
export interface PublicKey {
  curve: Curve;
  bytes: Uint8Array;
}

/** An Ed25519 key that signs for a DID. The secret may live in libsodium, in WebCrypto or in hardware. */
export interface Signer {
  did: string;
  /** The verification method's id. */
  keyId: string;
  sign(message: Uint8Array): Uint8Array | Promise<Uint8Array>;
}

export type VerifySignature = (
  key: PublicKey,
  message: Uint8Array,
  signature: Uint8Array,
) => boolean | Promise<boolean>;

/** The DID document could not be obtained, which says nothing about the signature. */
export class KeysUnavailable extends Error {
  readonly code = "keysUnavailable";
}

export const SIGNATURE_BYTES = 64;

/** A key as it is kept on disk: a W3C Multikey, with its DID as `controller`. */
export interface KeyFile {
  type: "Multikey";
  controller: string;
  publicKeyMultibase: string;
  secretKeyMultibase: string;
}

const ED25519_PUBLIC = Uint8Array.of(0xed, 0x01);
const ED25519_SECRET = Uint8Array.of(0x80, 0x26);

export function toMultibase(bytes: Uint8Array): string {
  return `z${base58.encode(bytes)}`;
}

/** Decodes base58btc. Decoding is quadratic, so text longer than any key or signature is refused unread. */
export function fromMultibase(text: unknown): Uint8Array | undefined {
  return typeof text === "string" && /^z[1-9A-HJ-NP-Za-km-z]{1,128}$/.test(text)
    ? base58.decode(text.slice(1))
    : undefined;
}

function afterPrefix(prefix: Uint8Array, text: unknown): Uint8Array | undefined {
  const bytes = fromMultibase(text);
  return bytes?.length === 34 && bytes[0] === prefix[0] && bytes[1] === prefix[1] ? bytes.subarray(2) : undefined;
}

export function didKeyOf(publicKey: Uint8Array): Pick<Signer, "did" | "keyId"> {
  const multibase = toMultibase(concatBytes(ED25519_PUBLIC, publicKey));
  return { did: `did:key:${multibase}`, keyId: `did:key:${multibase}#${multibase}` };
}

/** The key inside an Ed25519 did:key; undefined for anything else. */
export function ed25519KeyOf(did: string): Uint8Array | undefined {
  return did.startsWith("did:key:") ? afterPrefix(ED25519_PUBLIC, did.slice("did:key:".length)) : undefined;
}

export function toKeyFile(did: string, seed: Uint8Array): KeyFile {
  return {
    type: "Multikey",
    controller: did,
    publicKeyMultibase: did.slice("did:key:".length),
    secretKeyMultibase: toMultibase(concatBytes(ED25519_SECRET, seed)),
  };
}

/** The 32-byte seed in a parsed key file; undefined when it holds none. */
export function seedOf(keyFile: unknown): Uint8Array | undefined {
  return afterPrefix(ED25519_SECRET, (keyFile as Partial<KeyFile> | null)?.secretKeyMultibase);
}
