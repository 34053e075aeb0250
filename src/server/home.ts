import { existsSync } from "node:fs";
import { mkdir, readdir } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { PolicyFile } from "../gate/policies.js";
import { type Settings, settingsSchema } from "../gate/settings.js";
import { openPolicy } from "../policy/load.js";
import { InvalidFile } from "../policy/problems.js";
import { openYamlFile, type YamlFile } from "../policy/yaml-file.js";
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
  /** Says that the gate's key has signed a ledger. */
  keyUsed: string;
  supervisorKey: string;
  sqlite: string;
}

export function pathsOf(home: string): HomePaths {
  return {
    settings: join(home, "gate.yaml"),
    policies: join(home, "policies"),
    gateKey: join(home, "keys", "gate.json"),
    keyUsed: join(home, "keys", "gate.used"),
    supervisorKey: join(home, "keys", "supervisor.json"),
    sqlite: join(home, "ledger", "gate.db"),
  };
}

export async function readSettings(home: string): Promise<Settings> {
  return (await openSettings(home)).value;
}

/** A missing file is a blank one. */
export async function openSettings(home: string): Promise<Omit<YamlFile<Settings>, "locate">> {
  const { settings } = pathsOf(home);
  if (existsSync(settings)) return openYamlFile(settings, settingsSchema);
  return { value: settingsSchema.parse({}), isBlank: true, warnings: [] };
}

export async function readPolicies(home: string): Promise<PolicyFile[]> {
  const files: PolicyFile[] = [];
  for (const path of await policyPaths(home)) files.push(await readPolicyFile(path));
  refuseTwins(files);
  return files;
}

export async function policyPaths(home: string): Promise<string[]> {
  const root = pathsOf(home).policies;
  if (!existsSync(root)) throw new HomeError(`${root} does not exist; set up a home with: admission-gate init`);
  return (await readdir(root, { withFileTypes: true }))
    .filter((entry) => !entry.isFile() && !entry.name.startsWith("."))
    .map(({ name }) => name)
    .sort()
    .map((name) => join(root, name, "policy.yaml"));
}

export async function readPolicyFile(file: string): Promise<PolicyFile> {
  const { value: policy, locate, warnings } = await openPolicy(file);
  return { policy, warnings, at: { file, line: locate([{ path: ["version"], message: "" }])[0]?.line ?? 1 } };
}

export function refuseTwins(files: readonly PolicyFile[]): void {
  for (const { policy, at } of files) {
    const first = files.find((other) => other.policy.id === policy.id && other.policy.version === policy.version);
    if (!first || first.at === at) continue;
    const message = `${first.at.file} has the same id and version`;
    throw new InvalidFile([{ ...at, message, fix: "change one, or remove it" }]);
  }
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
