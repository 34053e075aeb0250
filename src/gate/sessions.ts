import { errors, jwtVerify, SignJWT } from "jose";
import { type Clock, MINUTE, SECOND } from "../crypto/time.js";

const SESSION_LIFETIME = 15 * MINUTE;

/** A token says who holds it and nothing more. What they may do is looked up in the settings at each use. */
export interface Sessions {
  open(did: string): Promise<{ token: string; expiresAt: number }>;
  /** The DID behind an `Authorization` header; undefined when the token is absent, forged or expired. */
  holderOf(authorization: string | undefined): Promise<string | undefined>;
}

export function bearerToken(authorization: string | undefined): string | undefined {
  return /^Bearer +(\S+)$/i.exec(authorization ?? "")?.[1];
}

/** Sessions and grants have different keys, so that neither is accepted as the other. */
export function createSessions(secret: Uint8Array, clock: Clock): Sessions {
  return {
    async open(did) {
      const exp = Math.floor((clock() + SESSION_LIFETIME) / SECOND);
      const token = await new SignJWT({ sub: did, exp }).setProtectedHeader({ alg: "HS256" }).sign(secret);
      return { token, expiresAt: exp * SECOND };
    },

    async holderOf(authorization) {
      const token = bearerToken(authorization);
      if (!token) return undefined;
      try {
        return (await jwtVerify(token, secret, { algorithms: ["HS256"], currentDate: new Date(clock()) })).payload.sub;
      } catch (error) {
        if (error instanceof errors.JOSEError) return undefined;
        throw error;
      }
    },
  };
}
