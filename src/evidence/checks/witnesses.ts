import { parseWitnessKey } from "../../crypto/cosignature.js";
import { NoteError } from "../../crypto/signed-note.js";
import { type Cosignature, checkpointIn, cosignatureOf, type Witnessed, witnessedShape } from "../witnessed.js";
import { type Known, part, refuted, unknown } from "./checklist.js";

/** What is wrong with the `witness` option, if anything. */
export function witnessOptionProblem(option: unknown): string | undefined {
  const keys = option === undefined ? [] : [option].flat();
  if (option !== undefined && keys.length === 0) return "The list of witnesses is empty; leave it out to require none.";
  try {
    for (const key of keys) parseWitnessKey(String(key));
    return undefined;
  } catch (error) {
    return `A witness's key ${(error as Error).message}.`;
  }
}

/** The issuance is the last of the four entries, so a co-signed history that reaches it holds them all. */
export async function cosignedByEach(
  keys: readonly string[],
  { entries, status }: Known<"entries" | "status">,
  checkpoint: unknown,
  now: number,
): Promise<Cosignature[]> {
  const list = part<Witnessed[]>(status.witnessed ?? [], "status.witnessed", witnessedShape);
  const shown = checkpointIn(String(checkpoint));
  const found = await Promise.all(keys.map((key) => cosignatureOf(key, list, shown, now))).catch((error: unknown) => {
    throw error instanceof NoteError ? refuted(error.message) : error;
  });
  return keys.map((key, i) => {
    const cosignature = found[i];
    if (cosignature && cosignature.size > entries.issuance.index) return cosignature;
    const { name } = parseWitnessKey(key);
    throw unknown(
      cosignature
        ? `${name} last co-signed at ${cosignature.at}, before the admission; fetch the bundle again`
        : `the bundle has no co-signature by that key of ${name}`,
    );
  });
}
