import { existsSync } from "node:fs";
import { mkdir, readdir } from "node:fs/promises";
import { dirname, join } from "node:path";
import { createKeyFile, type KeyFileError, readSeed } from "../crypto/key-file.js";
import { signerFromSeed } from "../crypto/sodium.js";
import type { PolicyFile } from "../gate/policies.js";
import { type Settings, settingsSchema } from "../gate/settings.js";
import { openPolicy } from "../policy/load.js";
import { InvalidFile } from "../policy/problems.js";
import { readYamlFile } from "../policy/yaml-file.js";
import { sync } from "../store/files.js";
import { inSnapshot } from "../store/snapshot.js";
import type { Sql } from "../store/sql.js";
import { openReadOnly, openStore, type Store } from "../store/store.js";

/** The home folder cannot be used as it stands. */
export class HomeError extends Error {
  readonly code = "usage";
}

export interface HomePaths {
  settings: string;
  policies: string;
  gateKey: string;
  supervisorKey: string;
  sqlite: string;
}

export function pathsOf(home: string): HomePaths {
  return {
    settings: join(home, "gate.yaml"),
    policies: join(home, "policies"),
    gateKey: join(home, "keys", "gate.json"),
    supervisorKey: join(home, "keys", "supervisor.json"),
    sqlite: join(home, "ledger", "gate.db"),
  };
}

export async function readSettings(home: string): Promise<Settings> {
  const { settings } = pathsOf(home);
  return existsSync(settings) ? readYamlFile(settings, settingsSchema) : settingsSchema.parse({});
}

export async function readPolicies(home: string): Promise<PolicyFile[]> {
  const root = pathsOf(home).policies;
  if (!existsSync(root)) throw new HomeError(`${root} does not exist; set up a home with: admission-gate init`);
  const folders = (await readdir(root, { withFileTypes: true })).filter(
    (entry) => !entry.isFile() && !entry.name.startsWith("."),
  );
  const files: PolicyFile[] = [];
  for (const name of folders.map((folder) => folder.name).sort()) {
    const file = join(root, name, "policy.yaml");
    const { value: policy, locate } = await openPolicy(file);
    const at = { file, line: locate([{ path: ["version"], message: "" }])[0]?.line ?? 1 };
    const twin = files.find((other) => other.policy.id === policy.id && other.policy.version === policy.version);
    if (twin)
      throw new InvalidFile([
        { ...at, message: `${twin.at.file} has the same id and version`, fix: "change one, or remove it" },
      ]);
    files.push({ policy, at });
  }
  return files;
}

/** The home's PostgreSQL URL, or its SQLite file if that exists. */
export function ledgerLocation(home: string, { database }: Settings): string {
  const { sqlite } = pathsOf(home);
  if (database !== undefined || existsSync(sqlite)) return database ?? sqlite;
  throw new HomeError(`there is no ledger at ${sqlite}; is --home right?`);
}

/** Opens the home's database. Only a gate that is starting may make one. */
export async function openHomeStore(home: string, settings: Settings, { create = false } = {}): Promise<Store> {
  const { sqlite } = pathsOf(home);
  if (!create || settings.database !== undefined) return openStore(ledgerLocation(home, settings));
  await mkdir(dirname(sqlite), { recursive: true, mode: 0o700 });
  return openStore(sqlite);
}

/** Reads one snapshot of the home's database, on a connection that cannot write. The gate may be running. */
export async function readLedger<Result>(home: string, read: (sql: Sql) => Promise<Result>): Promise<Result> {
  const { sql, close } = await openReadOnly(ledgerLocation(home, await readSettings(home)));
  return inSnapshot(sql, read).finally(close);
}

/** The DID that a ledger's checkpoint claims; undefined for a ledger that has none yet. */
export async function ownerOf(sql: Sql): Promise<string | undefined> {
  return (await sql.find("head", { id: 1 }))?.checkpoint?.split("\n")[0];
}

/** The gate's key, made on first start. A new key under an old ledger would be another gate with this one's history. */
export async function gateSeed(home: string, sql: Sql): Promise<Uint8Array> {
  const { gateKey } = pathsOf(home);
  const owner = await ownerOf(sql);
  if (!existsSync(gateKey)) {
    if (owner) throw new HomeError(`the ledger belongs to ${owner}, but its key is missing; restore ${gateKey}`);
    await createKeyFile(gateKey).catch((error: KeyFileError) => {
      if (error.code !== "keyExists") throw error;
    });
    // A ledger must not outlive a power cut that its key does not.
    for (const folder of [dirname(gateKey), home]) await sync(folder);
  }
  const seed = await readSeed(gateKey);
  if (owner && owner !== signerFromSeed(seed).did)
    throw new HomeError(`the ledger belongs to ${owner}, but ${gateKey} is another key`);
  return seed;
}
