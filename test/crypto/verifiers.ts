import { createKeyResolver } from "../../src/crypto/did.js";
import { verifyWithSodium } from "../../src/crypto/sodium.js";
import { verifyWithWebCrypto } from "../../src/crypto/webcrypto.js";

/** The server's way of checking a signature, and the browser's. */
export const VERIFIERS = [
  { name: "libsodium", resolveKeys: createKeyResolver(), verifySignature: verifyWithSodium },
  { name: "WebCrypto", resolveKeys: createKeyResolver(), verifySignature: verifyWithWebCrypto },
];
