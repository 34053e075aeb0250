import { openPresentCheckpoint } from "../crypto/checkpoint-keys.js";
import type { TreeHead } from "../crypto/merkle.js";
import { NoteError } from "../crypto/signed-note.js";
import type { Connection } from "./connection.js";

/** Opens the ledger's present checkpoint. Throws a {@link NoteError} unless the gate's current key signed it. */
export async function openGateCheckpoint(connection: Connection, note: string): Promise<TreeHead> {
  const open = async (): Promise<TreeHead> =>
    openPresentCheckpoint(note, await connection.keys(), connection.verifier.verifySignature);
  try {
    return await open();
  } catch (error) {
    if (!(error instanceof NoteError)) throw error;
    await connection.lookForSuccessor();
    return open();
  }
}
