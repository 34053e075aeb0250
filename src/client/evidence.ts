import type { EvidenceBundle } from "../evidence/bundle.js";
import { signAsReader } from "../evidence/reader.js";
import type { Connection } from "./connection.js";

/** Fetches a bundle, as the connection's key. It is not verified here. */
export async function fetchEvidence(connection: Connection, credentialId: string): Promise<EvidenceBundle> {
  const asked = { gate: await connection.gateDid(), credentialId, now: connection.clock() };
  const authorization = await signAsReader(asked, connection.signer);
  return connection.get(`/evidence/${encodeURIComponent(credentialId)}`, { authorization });
}
