import { verify } from "node:crypto";
import { request as httpRequest, type IncomingMessage } from "node:http";
import type { ConnectOptions, Transport } from "../../client/connection.js";
import type { ResolveKeys } from "../../crypto/did.js";
import { didKeyOf, ed25519KeyOf, type VerifySignature } from "../../crypto/keys.js";

/** A gate's DID is always an Ed25519 did:key, which holds its one key. */
const resolveKeys: ResolveKeys = async (did) => {
  const bytes = ed25519KeyOf(did);
  return bytes ? [{ id: didKeyOf(bytes).keyId, curve: "Ed25519", bytes, purposes: ["assertionMethod"] }] : [];
};

/** Unlike our other checks it takes a small-order key, which only the gate itself could have chosen. */
const verifySignature: VerifySignature = ({ bytes }, message, signature) => {
  const key = { kty: "OKP", crv: "Ed25519", x: Buffer.from(bytes).toString("base64url") };
  return verify(null, message, { key, format: "jwk" }, signature);
};

const transport: Transport = async (url, { body, ...options }) => {
  const request = new URL(url).protocol === "https:" ? (await import("node:https")).request : httpRequest;
  const response = await new Promise<IncomingMessage>((resolve, reject) =>
    request(url, options, resolve).on("error", reject).end(body),
  );
  return { status: response.statusCode ?? 0, bytes: Buffer.concat(await response.toArray()) };
};

/** For a process that lives for one tool call. Loading `fetch`, libsodium and the DID libraries would double its cost. */
export const QUICK_START: Pick<ConnectOptions, "transport" | "verifier"> = {
  transport,
  verifier: { resolveKeys, verifySignature },
};
