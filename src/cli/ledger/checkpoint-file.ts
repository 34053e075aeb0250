import { parseCheckpoint } from "../../crypto/checkpoint.js";
import { NoteError } from "../../crypto/signed-note.js";
import { InvalidFile } from "../../policy/problems.js";
import { readTextFile } from "../../policy/text-file.js";

/** Reads a saved checkpoint without judging its signature. No line of one is blank but the divider, so spacing is restored. */
export async function readCheckpointFile(file: string): Promise<string> {
  const lines = (await readTextFile(file)).split("\n").map((line) => line.trim());
  const text = lines.filter((line) => line && !line.startsWith("— ")).join("\n");
  const signatures = lines.filter((line) => line.startsWith("— ")).join("\n");
  try {
    parseCheckpoint(`${text}\n`);
    if (!/^(— \S+ \S+\n)+$/.test(`${signatures}\n`))
      throw new NoteError("malformed", 'it has no signature line, opening with "—"');
    return `${text}\n\n${signatures}\n`;
  } catch (error) {
    if (!(error instanceof NoteError)) throw error;
    const fix = "save one with: admission-gate ledger checkpoint";
    throw new InvalidFile([{ file, line: 0, message: `this is not a checkpoint: ${error.message}`, fix }]);
  }
}
