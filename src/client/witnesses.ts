import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import { parseWitnessKey } from "../crypto/cosignature.js";
import { NoteError } from "../crypto/signed-note.js";
import { formatDuration, SECOND } from "../crypto/time.js";
import { type Cosignature, checkpointIn, cosignatureOf, OtherHistory, witnessedShape } from "../evidence/witnessed.js";
import { FetchFailure, fetchJson } from "../net/http.js";

export interface WitnessWatch {
  /** The gate's base URL. */
  url: string;
  /** A checkpoint that the gate showed, already verified. */
  checkpoint: string;
  /** Verifier keys. */
  witnesses: readonly string[];
  /** Milliseconds to wait for the witnesses to catch up with the checkpoint. */
  wait: number;
}

export type Witnessing =
  | { state: "witnessed"; witnesses: Cosignature[] }
  | { state: "unwitnessed"; problem: string }
  /** `checkpoint` is the one that the witness co-signed. */
  | { state: "forked"; problem: string; checkpoint: string };

const LIMITS = { timeout: 10 * SECOND, maxBytes: 256 * 1024 };

const reply = z.object({ witnessed: witnessedShape });

/** Requires that each witness has co-signed all of the checkpoint's entries. A gate could fork after any fewer. */
export async function watchWitnesses(watch: WitnessWatch): Promise<Witnessing> {
  for (const deadline = performance.now() + watch.wait; ; await sleep(SECOND)) {
    const result = await look(watch).catch((error: unknown): Witnessing => {
      if (error instanceof OtherHistory)
        return { state: "forked", problem: error.message, checkpoint: error.checkpoint };
      if (!(error instanceof FetchFailure || error instanceof NoteError)) throw error;
      return { state: "unwitnessed", problem: `the gate gave no usable co-signatures: ${error.message}` };
    });
    if (result.state !== "unwitnessed" || performance.now() >= deadline) return result;
  }
}

async function look({ url, checkpoint, witnesses: keys }: WitnessWatch): Promise<Witnessing> {
  const shown = checkpointIn(checkpoint);
  const { data } = reply.safeParse(
    await fetchJson(`${url.replace(/\/+$/, "")}/ledger/witnessed?size=${shown.size}`, LIMITS),
  );
  if (!data) throw new FetchFailure("not-json", "its answer is not a list of them");
  const found = await Promise.all(keys.map((key) => cosignatureOf(key, data.witnessed, shown, Date.now())));
  const problems = keys.flatMap((key, i) => {
    const { name } = parseWitnessKey(key);
    const cosignature = found[i];
    if (!cosignature) return [`the gate has no co-signature by that key of ${name}`];
    const { size, age } = cosignature;
    return size < shown.size
      ? [`${name} co-signed only ${size} of ${shown.size} entries, ${formatDuration(age)} ago`]
      : [];
  });
  if (problems.length > 0) return { state: "unwitnessed", problem: problems.join("; ") };
  return { state: "witnessed", witnesses: found.filter((each) => each !== undefined) };
}
