import { base64 } from "@scure/base";
import { openGateCheckpoint } from "../../client/checkpoint.js";
import type { Connection, GateError } from "../../client/connection.js";
import type { SupervisorClient } from "../../client/supervisor.js";
import { openEarlierCheckpoint } from "../../crypto/checkpoint-keys.js";
import { digest } from "../../crypto/digest.js";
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
const keysSlotFor = (gate: string): string => `keys ${gate}`;

export async function watchLedger(client: SupervisorClient): Promise<Watched> {
  const gateDid = await client.connection.gateDid();
  const slot = slotFor(gateDid);
  // Read first: another tab may keep a newer one while this request is on its way.
  const kept = localStorage.getItem(slot);
  const overview = await client.overview();
  if (overview.checkpoint === kept) return { gateDid, overview };
  try {
    const fault =
      (await faultInKeys(client.connection, keysSlotFor(gateDid))) ??
      (await faultBetween(client.connection, kept, overview.checkpoint));
    if (!fault && localStorage.getItem(slot) === kept) localStorage.setItem(slot, overview.checkpoint);
    return { gateDid, overview, fault };
  } catch {
    // Not a fault, and no reason to keep a supervisor from revoking. The next look tries again.
    return { gateDid, overview, unchecked: true };
  }
}

/** For a ledger that was knowingly restored from a backup. */
export async function forgetCheckpoint(client: SupervisorClient): Promise<void> {
  const gate = await client.connection.gateDid();
  for (const slot of [slotFor(gate), keysSlotFor(gate)]) localStorage.removeItem(slot);
}

/** Undefined when the gate did not sign it. */
export async function signedHead(connection: Connection, note: string): Promise<TreeHead | undefined> {
  try {
    return await openGateCheckpoint(connection, note);
  } catch (error) {
    if (error instanceof NoteError) return undefined;
    throw error;
  }
}

/** The key history is kept too, so that a retired key cannot come back, nor a commitment be dropped. */
async function faultInKeys(connection: Connection, slot: string): Promise<string | undefined> {
  const kept = localStorage.getItem(slot);
  const about = await connection.about().catch((error: GateError) => {
    if (error.code !== "replyUntrusted") throw error;
  });
  const shown = about?.keyHistory ?? [];
  const seen: unknown[] = JSON.parse(kept ?? "[]");
  if (!about || digest(shown.slice(0, seen.length)) !== digest(seen))
    return "Its keys are not those that this browser saw before.";
  if (shown.length > seen.length && localStorage.getItem(slot) === kept)
    localStorage.setItem(slot, JSON.stringify(shown));
  return undefined;
}

async function faultBetween(connection: Connection, kept: string | null, current: string): Promise<string | undefined> {
  const newer = await signedHead(connection, current);
  if (!newer) return "Its checkpoint is not signed by the gate.";
  if (!kept) return undefined;
  const keys = await connection.keys();
  const older = await openEarlierCheckpoint(kept, keys, connection.verifier.verifySignature).catch(() => undefined);
  if (!older)
    return keys.dids.length > 1 ? "This browser saw entries that a retired key had no right to sign." : undefined;
  if (older.size > newer.size)
    return `It had ${older.size} entries when this browser last saw it, and now has ${newer.size}.`;
  const { proof } = await connection.get<{ proof: string[] }>(
    `/ledger/consistency?from=${older.size}&to=${newer.size}`,
  );
  if (verifyConsistency(older, newer, proof.map(base64.decode))) return undefined;
  return `Its first ${older.size} entries are not those that this browser saw before.`;
}
