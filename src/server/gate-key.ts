import { existsSync, statSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { dirname } from "node:path";
import type { Logger } from "pino";
import { createKeyFile, type KeyFileError, readKeyFile, readSeed } from "../crypto/key-file.js";
import { signerFromSeed } from "../crypto/sodium.js";
import type { Settings } from "../gate/settings.js";
import { isUnused, readHead } from "../ledger/checkpoints.js";
import { replaceFile, sync } from "../store/files.js";
import type { Sql } from "../store/sql.js";
import type { Store } from "../store/store.js";
import { HomeError, openHomeStore, ownerOf, pathsOf } from "./home.js";

// A key and its ledger belong together: a ledger never gets a second key, and a key never gets a second ledger.

/** The gate's key, made on first start. */
export async function gateSeed(home: string, sql: Sql): Promise<Uint8Array> {
  const { gateKey } = pathsOf(home);
  const owner = await ownerOf(sql);
  if (!existsSync(gateKey)) {
    if (owner) throw new HomeError(`the ledger belongs to ${owner}, but its key is missing; restore ${gateKey}`);
    await createKeyFile(gateKey).catch((error: KeyFileError) => {
      if (error.code !== "keyExists") throw error;
    });
    // After a power cut, there must be no ledger without its key.
    for (const folder of [dirname(gateKey), home]) await sync(folder);
  }
  const seed = await readSeed(gateKey);
  if (owner && owner !== signerFromSeed(seed).did)
    throw new HomeError(`the ledger belongs to ${owner}, but ${gateKey} is another key`);
  return seed;
}

/** Whether the home's key is known to have signed a ledger. One that `keygen` has just made has not. */
export async function hasKeySignedLedger(home: string): Promise<boolean> {
  const { gateKey, keyUsed } = pathsOf(home);
  if (!existsSync(gateKey) || !statSync(keyUsed, { throwIfNoEntry: false })?.isFile()) return false;
  return (await readFile(keyUsed, "utf8")).includes((await readKeyFile(gateKey)).did);
}

/** Call this once the ledger has a checkpoint. A folder of keys may be read-only, so a failure is only logged. */
export async function markKeyUsed({ home, did, log }: { home: string; did: string; log: Logger }): Promise<void> {
  if (await hasKeySignedLedger(home)) return;
  const text = `${did}\nThis key has signed a ledger. While this file exists, the gate will not begin another with it.\n`;
  await replaceFile(pathsOf(home).keyUsed, text).catch(({ message }: Error) =>
    log.warn({ why: message }, "keys/gate.used cannot be written, so a lost ledger would not be noticed at start"),
  );
}

export const LEDGER_LOST =
  "the gate's key has signed a ledger, but that ledger is missing or empty; check `database` in gate.yaml, or restore " +
  "a backup; to begin a second history, which monitors will report as a fork, serve once with --new-ledger";

/** Opens or makes the home's database. A new one under a key that has signed another would be a fork. */
export async function openLedgerStore(
  home: string,
  settings: Settings,
  { log, newLedger }: { log: Logger; newLedger?: boolean },
): Promise<Store> {
  // Read before the ledger is, since another server may be making its first start.
  const mustExist = (await hasKeySignedLedger(home)) && !newLedger;
  if (mustExist && !settings.database && !existsSync(pathsOf(home).sqlite)) throw new HomeError(LEDGER_LOST);
  const store = await openHomeStore(home, settings, { create: true });
  try {
    const isNew = isUnused(await readHead(store.reads));
    if (isNew && mustExist) throw new HomeError(LEDGER_LOST);
    if (!isNew && newLedger)
      log.warn("there is a ledger, so --new-ledger did nothing; remove it, or it will hide a loss");
    return store;
  } catch (error) {
    await store.close();
    throw error;
  }
}
