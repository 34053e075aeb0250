import { base64 } from "@scure/base";
import type { Connection } from "../../client/connection.js";
import type { SupervisorClient } from "../../client/supervisor.js";
import { openCheckpoint } from "../../crypto/checkpoint.js";
import { type TreeHead, verifyConsistency } from "../../crypto/merkle.js";
import { NoteError } from "../../crypto/signed-note.js";
import type { Overview } from "../../views/overview.js";

// The browser is a witness: it keeps the last checkpoint that it saw, and each later one must extend it.

export interface Watched {
  gateDid: string;
  overview: Overview;
  /** What this browser found, as opposed to what the gate reports of itself. */
  fault?: string;
  /** No proof could be had that the ledger extends the one that this browser saw before. */
  unchecked?: boolean;
}

const slotFor = (gate: string): string => `checkpoint ${gate}`;

export async function watchLedger(client: SupervisorClient): Promise<Watched> {
  const gateDid = await client.connection.gateDid();
  const slot = slotFor(gateDid);
  // Read first: another tab may keep a newer one while this request is on its way.
  const kept = localStorage.getItem(slot);
  const overview = await client.overview();
  if (overview.checkpoint === kept) return { gateDid, overview };
  try {
    const fault = await faultBetween(client.connection, kept, overview.checkpoint);
    if (!fault && localStorage.getItem(slot) === kept) localStorage.setItem(slot, overview.checkpoint);
    return { gateDid, overview, fault };
  } catch {
    // Not a fault, and no reason to keep a supervisor from revoking. The next look tries again.
    return { gateDid, overview, unchecked: true };
  }
}

/** For a ledger that was knowingly restored from a backup. */
export async function forgetCheckpoint(client: SupervisorClient): Promise<void> {
  localStorage.removeItem(slotFor(await client.connection.gateDid()));
}

/** Undefined when the gate did not sign it. */
export async function signedHead(connection: Connection, note: string): Promise<TreeHead | undefined> {
  try {
    return await openCheckpoint(note, await connection.gateDid(), connection.verifier.verifySignature);
  } catch (error) {
    if (error instanceof NoteError) return undefined;
    throw error;
  }
}

async function faultBetween(connection: Connection, kept: string | null, current: string): Promise<string | undefined> {
  const newer = await signedHead(connection, current);
  if (!newer) return "Its checkpoint is not signed by the gate.";
  const older = kept && (await signedHead(connection, kept));
  if (!older) return undefined;
  if (older.size > newer.size)
    return `It had ${older.size} entries when this browser last saw it, and now has ${newer.size}.`;
  const { proof } = await connection.get<{ proof: string[] }>(
    `/ledger/consistency?from=${older.size}&to=${newer.size}`,
  );
  if (verifyConsistency(older, newer, proof.map(base64.decode))) return undefined;
  return `Its first ${older.size} entries are not those that this browser saw before.`;
}
