import { base64 } from "@scure/base";
import { ed25519KeyOf, type Signer, type VerifySignature } from "./keys.js";
import { HASH_BYTES, type TreeHead } from "./merkle.js";
import { decodeBase64, NoteError, type NoteKey, openNote, signNote } from "./signed-note.js";

// c2sp.org/tlog-checkpoint. A gate's first DID is its log's origin, and the name of each key that signs it.

export interface Checkpoint extends TreeHead {
  origin: string;
}

export function parseCheckpoint(text: string): Checkpoint {
  const [, origin, size, encodedRoot] = /^([^\n]+)\n(0|[1-9]\d*)\n([^\n]+)\n(?:[^\n]+\n)*$/.exec(text) ?? [];
  if (!origin || !encodedRoot || !Number.isSafeInteger(Number(size))) {
    throw new NoteError("malformed", "it does not open with an origin, a size and a root");
  }
  const root = decodeBase64(encodedRoot);
  if (root.length !== HASH_BYTES) throw new NoteError("malformed", "its root is not a SHA-256 hash");
  return { origin, size: Number(size), root };
}

function noteKeyOf(gate: string, signer = gate): NoteKey {
  const publicKey = ed25519KeyOf(signer);
  if (!publicKey) throw new NoteError("untrusted", "a gate's DID is an Ed25519 did:key");
  return { name: gate, publicKey };
}

export function signCheckpoint({ size, root }: TreeHead, signer: Signer, gate = signer.did): Promise<string> {
  return signNote(`${gate}\n${size}\n${base64.encode(root)}\n`, noteKeyOf(gate, signer.did), signer);
}

/** Reads a signed checkpoint. Throws a {@link NoteError} unless `signer` signed it for this gate's ledger. */
export async function openCheckpoint(
  note: string,
  gate: string,
  verifySignature: VerifySignature,
  signer = gate,
): Promise<TreeHead> {
  const { origin, size, root } = parseCheckpoint(await openNote(note, noteKeyOf(gate, signer), verifySignature));
  if (origin !== gate) throw new NoteError("untrusted", "it is another ledger's");
  return { size, root };
}
