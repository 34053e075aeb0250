import { ed25519 } from "@noble/curves/ed25519.js";
import { didKeyOf, SIGNATURE_BYTES, type Signer, type VerifySignature } from "./keys.js";

const ALGORITHMS = {
  Ed25519: { name: "Ed25519" },
  "P-256": { name: "ECDSA", namedCurve: "P-256", hash: "SHA-256" },
} as const;

/** Verifies with no native add-on, so it runs in a browser too. */
export const verifyWithWebCrypto: VerifySignature = async ({ curve, bytes }, message, signature) => {
  if (signature.length !== SIGNATURE_BYTES || (curve === "Ed25519" && !bindsOneMessage(bytes))) return false;
  const algorithm = ALGORITHMS[curve];
  const key = await crypto.subtle
    .importKey("raw", Uint8Array.from(bytes), algorithm, false, ["verify"])
    .catch((error: Error) => {
      // A point off the curve verifies nothing. A browser that lacks the curve has given no verdict.
      if (error.name !== "DataError") throw error;
    });
  return !!key && crypto.subtle.verify(algorithm, key, Uint8Array.from(signature), Uint8Array.from(message));
};

/** RFC 8032 lets a small-order key through, and under one a single signature fits every message. */
function bindsOneMessage(publicKey: Uint8Array): boolean {
  return ed25519.utils.isValidPublicKey(publicKey, false) && !ed25519.Point.fromBytes(publicKey).isSmallOrder();
}

/** Signs with an Ed25519 key held by WebCrypto, which need not be extractable. */
export async function signerFromKeyPair({ publicKey, privateKey }: CryptoKeyPair): Promise<Signer> {
  return {
    ...didKeyOf(new Uint8Array(await crypto.subtle.exportKey("raw", publicKey))),
    sign: async (message) => new Uint8Array(await crypto.subtle.sign("Ed25519", privateKey, Uint8Array.from(message))),
  };
}
