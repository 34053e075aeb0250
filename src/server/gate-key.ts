import { existsSync, statSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { dirname } from "node:path";
import type { Logger } from "pino";
import { createKeyFile, type KeyFileError, readKeyFile, readSeed } from "../crypto/key-file.js";
import { KeyHistory } from "../crypto/key-history.js";
import type { Signer } from "../crypto/keys.js";
import { signerFromSeed } from "../crypto/sodium.js";
import type { Settings } from "../gate/settings.js";
import { isUnused, readHead } from "../ledger/checkpoints.js";
import { readKeys } from "../ledger/keys.js";
import { replaceFile, sync } from "../store/files.js";
import type { Sql } from "../store/sql.js";
import type { Store } from "../store/store.js";
import { HomeError, openHomeStore, ownerOf, pathsOf } from "./home.js";
import { installIncoming, readRetired, shelvedPath } from "./key-files.js";

// A key and its ledger belong together: a ledger gets another key only by a succession, and a key never gets a second ledger.

export interface GateKey {
  seed: Uint8Array;
  keys: KeyHistory;
  retiredSigners: Signer[];
}

/** The gate's key, made on first start. A rotation that was cut short after the ledger recorded it is finished here. */
export async function openGateKey(home: string, sql: Sql): Promise<GateKey> {
  const { gateKey } = pathsOf(home);
  const owner = await ownerOf(sql);
  const recorded = owner ? await readKeys(sql, owner) : undefined;
  if (recorded) await installIncoming(home, recorded.current);
  if (!existsSync(gateKey)) {
    if (owner) throw new HomeError(`the ledger belongs to ${owner}, but its key is missing; restore ${gateKey}`);
    await createKeyFile(gateKey).catch((error: KeyFileError) => {
      if (error.code !== "keyExists") throw error;
    });
    // After a power cut, there must be no ledger without its key.
    for (const folder of [dirname(gateKey), home]) await sync(folder);
  }
  const seed = await readSeed(gateKey);
  const { did } = signerFromSeed(seed);
  const keys = recorded ?? KeyHistory.of(did);
  if (did !== keys.current) throw new HomeError(wrongKey(home, did, keys));
  const retired = await Promise.all(keys.dids.slice(0, -1).map((each) => readRetired(home, each)));
  return { seed, keys, retiredSigners: retired.filter((signer) => signer !== undefined) };
}

function wrongKey(home: string, did: string, keys: KeyHistory): string {
  const { gateKey } = pathsOf(home);
  if (keys.has(did)) return `${gateKey} is a retired key; put ${keys.current} there`;
  if (existsSync(shelvedPath(home, "retired", keys.current))) return LEDGER_BEFORE_ROTATION;
  return `the ledger belongs to ${keys.current}, but ${gateKey} is another key`;
}

export const LEDGER_BEFORE_ROTATION =
  "the ledger is from before the gate's key was rotated; restore a newer backup, or appoint the key in " +
  "keys/gate.json again with: admission-gate key rotate";

/** Whether the home's key is known to have signed a ledger. One that `keygen` has just made has not. */
export async function hasKeySignedLedger(home: string): Promise<boolean> {
  const { gateKey, keyUsed } = pathsOf(home);
  if (!existsSync(gateKey) || !statSync(keyUsed, { throwIfNoEntry: false })?.isFile()) return false;
  return (await readFile(keyUsed, "utf8")).includes((await readKeyFile(gateKey)).did);
}

/** Call this once the ledger has a checkpoint. A folder of keys may be read-only, so a failure is only logged. */
export async function markKeyUsed({ home, did, log }: { home: string; did: string; log: Logger }): Promise<void> {
  if (await hasKeySignedLedger(home)) return;
  await writeKeysUsed(home, [did]).catch(({ message }: Error) =>
    log.warn({ why: message }, "keys/gate.used cannot be written, so a lost ledger would not be noticed at start"),
  );
}

export function writeKeysUsed(home: string, dids: string[]): Promise<void> {
  const warning = "This key has signed a ledger. While this file exists, the gate will not begin another with it.";
  return replaceFile(pathsOf(home).keyUsed, dids.map((did) => `${did}\n${warning}\n`).join(""));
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
