import { openCheckpoint } from "./checkpoint.js";
import type { KeyHistory } from "./key-history.js";
import type { VerifySignature } from "./keys.js";
import type { TreeHead } from "./merkle.js";
import { NoteError } from "./signed-note.js";

// Which of a gate's keys may sign which checkpoint.

/** Opens a checkpoint that is shown as the ledger's present one, which only the current key may sign. */
export async function openPresentCheckpoint(
  note: string,
  keys: KeyHistory,
  verifySignature: VerifySignature,
): Promise<TreeHead> {
  const { tree, signer } = await openByAnyKey(note, keys, verifySignature);
  if (signer === keys.current) return tree;
  throw new NoteError("untrusted", `it is signed by the retired key ${signer}`);
}

/** Opens a checkpoint from any time. A retired key counts only for the entries before its succession. */
export async function openEarlierCheckpoint(
  note: string,
  keys: KeyHistory,
  verifySignature: VerifySignature,
): Promise<TreeHead> {
  const { tree, signer } = await openByAnyKey(note, keys, verifySignature);
  const { size = Infinity } = keys.retirementOf(signer)?.ledger ?? {};
  if (tree.size <= size) return tree;
  throw new NoteError("untrusted", `${signer} signed ${tree.size} entries, but was retired after ${size}`);
}

/** Whether a checkpoint claims to be signed by the current key. The signature is not checked. */
export function namesCurrentKey(note: string, keys: KeyHistory): Promise<boolean> {
  return openCheckpoint(note, keys.first, () => true, keys.current).then(
    () => true,
    () => false,
  );
}

async function openByAnyKey(
  note: string,
  keys: KeyHistory,
  verifySignature: VerifySignature,
): Promise<{ tree: TreeHead; signer: string }> {
  let refusal: unknown;
  for (const signer of keys.dids.reverse()) {
    try {
      return { signer, tree: await openCheckpoint(note, keys.first, verifySignature, signer) };
    } catch (error) {
      if (!(error instanceof NoteError) || error.code === "malformed") throw error;
      refusal ??= error;
    }
  }
  throw refusal;
}
