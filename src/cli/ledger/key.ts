import { existsSync } from "node:fs";
import { readKeyFile } from "../../crypto/key-file.js";
import { KeyHistory } from "../../crypto/key-history.js";
import { ed25519KeyOf } from "../../crypto/keys.js";
import { verifierKey } from "../../crypto/signed-note.js";
import { readKeys } from "../../ledger/keys.js";
import { hasKeySignedLedger } from "../../server/gate-key.js";
import { pathsOf, readLedger, readSettings } from "../../server/home.js";
import type { HomeOption } from "../options.js";
import { print, UsageError } from "../output.js";

export async function printLedgerKey(options: HomeOption): Promise<void> {
  const { gateKey } = pathsOf(options.home);
  if (!existsSync(gateKey)) throw new UsageError(`there is no ${gateKey}; the gate makes it when it first starts`);
  const { first: origin, current } = await keysOf(options.home, (await readKeyFile(gateKey)).did);
  const key = verifierKey({ name: origin, publicKey: ed25519KeyOf(current) as Uint8Array });
  print(options, { origin, key }, () => [key]);
}

/** A key that was made ahead of the first start has no ledger to ask. */
async function keysOf(home: string, did: string): Promise<KeyHistory> {
  const hasLedger = (await readSettings(home)).database
    ? await hasKeySignedLedger(home)
    : existsSync(pathsOf(home).sqlite);
  return hasLedger ? readLedger(home, (sql) => readKeys(sql, did)) : KeyHistory.of(did);
}
