import { createPrivateKey, createPublicKey, sign } from "node:crypto";
import { didKeyOf, type Signer } from "./keys.js";

/** RFC 8410: what comes before the seed in an Ed25519 private key. */
const PKCS8_PREFIX = Buffer.from("302e020100300506032b657004220420", "hex");

/** Signs as libsodium does, at half its speed, but with nothing to load. That suits a client. */
export function nodeSigner(seed: Uint8Array): Signer {
  const key = createPrivateKey({ key: Buffer.concat([PKCS8_PREFIX, seed]), format: "der", type: "pkcs8" });
  const { x = "" } = createPublicKey(key).export({ format: "jwk" });
  return { ...didKeyOf(Buffer.from(x, "base64url")), sign: (message) => sign(null, message, key) };
}
