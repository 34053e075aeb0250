import { existsSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { dirname } from "node:path";
import { Option } from "commander";
import { JsonError, parseJson } from "../crypto/json.js";
import { type KeyChange, KeyHistory, KeyHistoryError } from "../crypto/key-history.js";
import type { VerifySignature } from "../crypto/keys.js";
import { readTextFile } from "../policy/text-file.js";
import { replaceFile } from "../store/files.js";
import { UsageError, warn } from "./output.js";

/** Loaded on first use: most gates have no key history, and the hook starts anew for every tool call. */
const verifyWithSodium: VerifySignature = async (...given) =>
  (await import("../crypto/sodium.js")).verifyWithSodium(...given);

export const keyHistoryOption = (
  description = "where to remember the gate's keys, so that a retired one is refused",
): Option => new Option("--key-history <file>", description).env("ADMISSION_GATE_KEY_HISTORY");

export const seenKeysOption = (): Option =>
  keyHistoryOption("the gate's key changes as you have seen them, which the ledger must hold");

/** Verifies a saved key history, if there is one yet. Without `gate`, it is taken to be that of the gate that it names. */
export async function keptKeyHistory(file: string | undefined, gate?: string): Promise<readonly KeyChange[]> {
  if (!file || !existsSync(file)) return [];
  try {
    const changes = parseJson(await readTextFile(file)) as KeyChange[] | null;
    return (await KeyHistory.open(changes, gate ?? changes?.[0]?.gate ?? "", verifyWithSodium)).changes;
  } catch (error) {
    if (!(error instanceof JsonError || error instanceof KeyHistoryError)) throw error;
    throw new UsageError(`the key history in ${file} does not hold: ${error.message}`);
  }
}

export async function saveKeyHistory(file: string, changes: readonly KeyChange[]): Promise<void> {
  await mkdir(dirname(file), { recursive: true, mode: 0o700 });
  await replaceFile(file, `${JSON.stringify(changes, null, 2)}\n`);
}

/**
 * Adds verified changes to the file as it is now, since an operator or another process may have put more there.
 * Throws a {@link KeyHistoryError} if the file refutes them. A file that cannot be used is only warned of.
 */
export async function extendKeyHistory(file: string, shown: readonly KeyChange[] = []): Promise<void> {
  const [first, last] = [shown[0], shown.at(-1)];
  if (!first || !last) return;
  try {
    // The file says which DID is the first, since a thief could make up an earlier one.
    const changes = await keptKeyHistory(file);
    const kept = await KeyHistory.open(changes, (changes[0] ?? first).gate, verifyWithSodium);
    const keys = await kept.learn(shown, verifyWithSodium);
    if (keys.current !== last.to) throw new KeyHistoryError("keyHistoryConflict", `${file} has retired ${last.to}`);
    if (keys !== kept) await saveKeyHistory(file, keys.changes);
  } catch (error) {
    if (error instanceof KeyHistoryError) throw error;
    warn(`admission-gate: the gate's new keys could not be kept in ${file}: ${(error as Error).message}`);
  }
}
