import { existsSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { dirname } from "node:path";
import { Option } from "commander";
import { JsonError, parseJson } from "../crypto/json.js";
import { type KeyChange, KeyHistory, KeyHistoryError } from "../crypto/key-history.js";
import { verifyWithSodium } from "../crypto/sodium.js";
import { readTextFile } from "../policy/text-file.js";
import { replaceFile } from "../store/files.js";
import { UsageError } from "./output.js";

export const keyHistoryOption = (): Option =>
  new Option("--key-history <file>", "where to remember the gate's keys, so that a retired one is refused").env(
    "ADMISSION_GATE_KEY_HISTORY",
  );

/** Verifies a saved key history, if there is one yet. Without `gate`, it is taken to be that of the gate that it names. */
export async function keptKeyHistory(file: string, gate?: string): Promise<readonly KeyChange[]> {
  if (!existsSync(file)) return [];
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

/** Returns the longer of the two. */
export async function keepIfLonger(
  file: string,
  kept: readonly KeyChange[],
  shown: readonly KeyChange[] = [],
): Promise<readonly KeyChange[]> {
  if (shown.length <= kept.length) return kept;
  await saveKeyHistory(file, shown);
  return shown;
}
