import { timingSafeEqual } from "node:crypto";
import { sha256 } from "../../../crypto/sha256.js";
import type { Gate } from "../../../gate/gate.js";
import { bearerToken } from "../../../gate/sessions.js";
import { findParty } from "../../../gate/settings.js";
import { type InputRecord, observed } from "../../../signals/input.js";
import { HttpError } from "../../http.js";

const MIN_TOKEN_LENGTH = 32;

/** A relying party that showed a bearer token. */
export interface Caller {
  did: string;
  /** Stands in the record where a verified proof would, and says that there was none. */
  key: InputRecord;
  /** The agent that it means by a subject's id. */
  agentNamed(id: string): string;
}

/** `did` is what {@link bearerOf} gave. */
export function callerOf(gate: Gate, did: string | undefined): Caller {
  if (!did) throw new HttpError(401, "unauthenticated", "Send a relying party's bearer token.");
  const party = findParty(gate.settings.relyingParties, did);
  if (!party) throw new HttpError(403, "permissionDenied", "Only a relying party may use these endpoints.");
  const { subjects = {} } = party;
  return {
    did,
    key: observed("key", { source: did, now: gate.clock(), satisfies: true, reason: "bearer-token" }),
    agentNamed: (id) => (Object.hasOwn(subjects, id) && subjects[id]) || id,
  };
}

/** The DID behind a fixed token or a session's. */
export async function bearerOf(gate: Gate, authorization: string | undefined): Promise<string | undefined> {
  return holderOfFixedToken(gate, bearerToken(authorization)) ?? gate.sessions.holderOf(authorization);
}

function holderOfFixedToken({ settings, log }: Gate, token: string | undefined): string | undefined {
  if (!token) return undefined;
  // Digests are of one length, so the comparison gives away nothing of a token's.
  const shown = sha256(token);
  const holders = settings.relyingParties.filter(
    ({ tokenEnv }) => tokenEnv && timingSafeEqual(shown, sha256(process.env[tokenEnv]?.trim() ?? "")),
  );
  if (holders.length === 0) return undefined;
  if (holders.length === 1 && token.length >= MIN_TOKEN_LENGTH) return holders[0]?.did;
  const why = holders.length > 1 ? "several relying parties share it" : `it is under ${MIN_TOKEN_LENGTH} characters`;
  log.warn({ tokenEnv: holders.map(({ tokenEnv }) => tokenEnv), why }, "refused a fixed token");
  return undefined;
}
