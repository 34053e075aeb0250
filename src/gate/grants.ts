import { base64urlnopad } from "@scure/base";
import { type CryptoKey, errors, importJWK, type JSONWebKeySet, jwtVerify } from "jose";
import { ed25519KeyOf, type Signer } from "../crypto/keys.js";
import { MINUTE, SECOND } from "../crypto/time.js";

const GRANT_LIFETIME = MINUTE;

export interface GrantClaims {
  decisionId: string;
  agent: string;
  actionDigest: string;
  issuedAt: number;
}

export interface Grants {
  jwks: JSONWebKeySet;
  /** The same claims always give the same grant, so none has to be stored. */
  sign(claims: GrantClaims): Promise<string>;
  /** The decision id in a grant that this gate signed. Expiry is checked later, against the stored decision. */
  decisionOf(grant: string): Promise<string | undefined>;
}

const TYPE = "grant+jwt";

const encode = (part: object): string => Buffer.from(JSON.stringify(part)).toString("base64url");

/** `iss` is always the gate's first DID. Only the current key is published or accepted, since a grant lasts a minute. */
export async function createGrants(signer: Signer, iss: string): Promise<Grants> {
  const { did, keyId: kid } = signer;
  const jwk = { kty: "OKP", crv: "Ed25519", x: base64urlnopad.encode(ed25519KeyOf(did) as Uint8Array) };
  const publicKey = (await importJWK(jwk, "EdDSA")) as CryptoKey;
  const header = encode({ alg: "EdDSA", typ: TYPE, kid });
  return {
    jwks: { keys: [{ ...jwk, kid, alg: "EdDSA", use: "sig" }] },

    // RFC 7515, section 7.1. jose signs only through WebCrypto, at five times the cost of the gate's signer.
    async sign({ decisionId, agent, actionDigest, issuedAt }) {
      const iat = Math.floor(issuedAt / SECOND);
      const claims = { iss, sub: agent, jti: decisionId, actionDigest, iat, exp: iat + GRANT_LIFETIME / SECOND };
      const signed = `${header}.${encode(claims)}`;
      return `${signed}.${Buffer.from(await signer.sign(Buffer.from(signed))).toString("base64url")}`;
    },

    async decisionOf(grant) {
      try {
        const options = { algorithms: ["EdDSA"], issuer: iss, typ: TYPE, currentDate: new Date(0) };
        return (await jwtVerify(grant, publicKey, options)).payload.jti;
      } catch (error) {
        if (error instanceof errors.JOSEError) return undefined;
        throw error;
      }
    },
  };
}

/** When a grant expires: its `exp`, which is in whole seconds. */
export function grantExpiry(issuedAt: number): number {
  return issuedAt - (issuedAt % SECOND) + GRANT_LIFETIME;
}

/** The earliest time of issue of a grant that has not expired. */
export function oldestLiveGrant(now: number): number {
  return now - (now % SECOND) - GRANT_LIFETIME + SECOND;
}
