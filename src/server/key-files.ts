import { existsSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { dirname, join } from "node:path";
import { readKeyFile } from "../crypto/key-file.js";
import { type Signer, toKeyFile } from "../crypto/keys.js";
import { signerFromSeed } from "../crypto/sodium.js";
import { moveDurably, replaceFile, sync } from "../store/files.js";
import { HomeError, pathsOf } from "./home.js";

// Beside keys/gate.json, a home keeps each retired key, and a new key until the ledger has recorded its appointment.

type Shelf = "retired" | "incoming";

export const SHELVES = ["keys/retired", "keys/incoming"];

export function shelvedPath(home: string, shelf: Shelf, did: string): string {
  return join(home, "keys", shelf, `${did.slice("did:key:".length)}.json`);
}

export async function shelve(home: string, shelf: Shelf, seed: Uint8Array): Promise<void> {
  const { did } = signerFromSeed(seed);
  const path = shelvedPath(home, shelf, did);
  await mkdir(dirname(path), { recursive: true, mode: 0o700 });
  await replaceFile(path, `${JSON.stringify(toKeyFile(did, seed), null, 2)}\n`, 0o600);
  await sync(join(home, "keys"));
}

/** Undefined when the operator has removed it. */
export async function readRetired(home: string, did: string): Promise<Signer | undefined> {
  const path = shelvedPath(home, "retired", did);
  const signer = existsSync(path) ? await readKeyFile(path) : undefined;
  if (signer && signer.did !== did) throw new HomeError(`${path} is another key than its name says`);
  return signer;
}

/** The last step of a rotation, which a start also takes. `current` is the key that the ledger has appointed. */
export async function installIncoming(home: string, current: string): Promise<void> {
  const incoming = shelvedPath(home, "incoming", current);
  if (!existsSync(incoming) || (await readKeyFile(incoming)).did !== current) return;
  const { gateKey } = pathsOf(home);
  await moveDurably(incoming, gateKey).catch(({ code }: NodeJS.ErrnoException) => {
    // Another server on this home was first.
    if (code === "ENOENT") return;
    throw new HomeError(`the ledger has appointed the key in ${incoming}; move it to ${gateKey} by hand (${code})`);
  });
}
