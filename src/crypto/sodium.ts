import sodium from "sodium-native";
import { didKeyOf, SIGNATURE_BYTES, type Signer, type VerifySignature } from "./keys.js";
import { verifyWithWebCrypto } from "./webcrypto.js";

/** Signs with the Ed25519 key of a 32-byte seed, or with a new key. */
export function signerFromSeed(seed: Uint8Array = randomSeed()): Signer {
  const publicKey = Buffer.alloc(sodium.crypto_sign_PUBLICKEYBYTES);
  const secretKey = Buffer.alloc(sodium.crypto_sign_SECRETKEYBYTES);
  sodium.crypto_sign_seed_keypair(publicKey, secretKey, Buffer.from(seed));
  return {
    ...didKeyOf(publicKey),
    sign(message: Uint8Array): Uint8Array {
      const signature = Buffer.allocUnsafe(SIGNATURE_BYTES);
      sodium.crypto_sign_detached(signature, Buffer.from(message), secretKey);
      return signature;
    },
  };
}

export function randomSeed(): Uint8Array {
  return crypto.getRandomValues(new Uint8Array(sodium.crypto_sign_SEEDBYTES));
}

/** libsodium refuses small-order and non-canonical keys itself, but ignores bytes after a signature. */
export const verifyWithSodium: VerifySignature = (key, message, signature) =>
  key.curve === "Ed25519"
    ? signature.length === SIGNATURE_BYTES &&
      sodium.crypto_sign_verify_detached(Buffer.from(signature), Buffer.from(message), Buffer.from(key.bytes))
    : verifyWithWebCrypto(key, message, signature);
