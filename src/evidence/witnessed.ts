import { z } from "zod";
import { type Checkpoint, parseCheckpoint } from "../crypto/checkpoint.js";
import { openCosigned, parseWitnessKey } from "../crypto/cosignature.js";
import { verifyConsistency } from "../crypto/merkle.js";
import { decodeBase64, NoteError, splitNote } from "../crypto/signed-note.js";
import { timestamp } from "../crypto/time.js";
import { verifyWithWebCrypto } from "../crypto/webcrypto.js";

export const witnessedShape = z.array(z.object({ checkpoint: z.string(), consistency: z.array(z.string()) })).max(100);

/** A co-signed checkpoint, and the proof that the shorter of it and another checkpoint begins the longer. */
export type Witnessed = z.output<typeof witnessedShape>[number];

export interface Cosignature {
  /** The name in the witness's key. */
  witness: string;
  /** How many entries it covers. */
  size: number;
  /** When it was signed, by the witness's clock. */
  at: string;
  /** Milliseconds since then. */
  age: number;
}

/** A witness's true co-signature, of a history that is not the one shown. */
export class OtherHistory extends NoteError {
  constructor(
    message: string,
    readonly checkpoint: string,
  ) {
    super("untrusted", message);
  }
}

/** Reads a checkpoint without judging its signatures. */
export const checkpointIn = (note: string): Checkpoint => parseCheckpoint(splitNote(note).text);

/**
 * A witness's co-signature of the history that `shown` belongs to, if there is one in the list. `shown` must have been
 * verified as the gate's. Throws a {@link NoteError} for a co-signature or a proof that does not hold.
 */
export async function cosignatureOf(
  witnessKey: string,
  list: readonly Witnessed[],
  shown: Checkpoint,
  now: number,
): Promise<Cosignature | undefined> {
  const key = parseWitnessKey(witnessKey);
  for (const { checkpoint, consistency } of list) {
    const cosigned = await openCosigned(checkpoint, key, verifyWithWebCrypto);
    if (!cosigned) continue;
    // A witness keeps one history for each origin, so a fork could be co-signed under another.
    if (cosigned.origin !== shown.origin) throw new NoteError("untrusted", `${key.name} co-signed another ledger`);
    const [shorter, longer] = cosigned.size <= shown.size ? [cosigned, shown] : [shown, cosigned];
    if (shorter.size > 0 && !verifyConsistency(shorter, longer, consistency.map(decodeBase64))) {
      const problem = `the ${cosigned.size} entries that ${key.name} co-signed and the ${shown.size} shown are not one history`;
      throw new OtherHistory(problem, checkpoint);
    }
    return { witness: key.name, size: cosigned.size, at: timestamp(cosigned.time), age: now - cosigned.time };
  }
  return undefined;
}
