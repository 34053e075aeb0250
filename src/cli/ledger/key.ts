import { existsSync } from "node:fs";
import { readKeyFile } from "../../crypto/key-file.js";
import { ed25519KeyOf } from "../../crypto/keys.js";
import { verifierKey } from "../../crypto/signed-note.js";
import { pathsOf } from "../../server/home.js";
import type { HomeOption } from "../options.js";
import { print, UsageError } from "../output.js";

export async function printLedgerKey(options: HomeOption): Promise<void> {
  const { gateKey } = pathsOf(options.home);
  if (!existsSync(gateKey)) throw new UsageError(`there is no ${gateKey}; the gate makes it when it first starts`);
  const { did: origin } = await readKeyFile(gateKey);
  const key = verifierKey({ name: origin, publicKey: ed25519KeyOf(origin) as Uint8Array });
  print(options, { origin, key }, () => [key]);
}
