import { existsSync } from "node:fs";
import { mkdir, readdir, rm, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import type { Command } from "commander";
import { readHead } from "../../ledger/checkpoints.js";
import { pathsOf, readLedger } from "../../server/home.js";
import { SHELVES } from "../../server/key-files.js";
import { draftOf, moveDurably, syncTree } from "../../store/files.js";
import { retire } from "../../store/sqlite.js";
import { identify } from "../ledger/auditing.js";
import { copyAudited, copyMissing, editableSettings } from "../ledger/copying.js";
import { type HomeOption, homeOption, jsonOption } from "../options.js";
import { caution, print, UsageError } from "../output.js";

interface Options extends HomeOption {
  withKey?: boolean;
}

interface Backup {
  gate: string;
  size: number;
  holdsKey: boolean;
}

export function register(program: Command): void {
  program
    .command("backup")
    .description(
      "Copies one snapshot of the ledger into a new folder, with gate.yaml and the policies, and audits the copy. " +
        "The gate may be running, on SQLite or PostgreSQL. No key is copied unless you ask.",
    )
    .argument("<folder>", "a new or empty folder")
    .addOption(homeOption())
    .option("--with-key", "also copy the gate's private key, and any retired ones")
    .addOption(jsonOption())
    .action(async (folder: string, options: Options) => {
      const backup = await backUp(resolve(folder), options);
      print(options, { folder, ...backup }, () => [
        `Backed up ${backup.size} entries to ${folder}, and audited the copy.`,
        backup.holdsKey
          ? caution("It holds the gate's private key: whoever reads it can sign as the gate.")
          : caution("It holds no keys. A restored gate needs keys/gate.json, so keep a copy of that elsewhere."),
        "It holds answers, notes and the exam's secrets.",
      ]);
    });
}

/** The folder gets its name only when it is whole, so one that exists can be trusted to be. */
async function backUp(folder: string, options: Options): Promise<Backup> {
  if (existsSync(folder) && (await readdir(folder)).length > 0) {
    throw new UsageError(`${folder} is not empty, and is left as it is; name a new folder`);
  }
  const { gateKey } = pathsOf(options.home);
  if (options.withKey && !existsSync(gateKey)) throw new UsageError(`there is no key to copy at ${gateKey}`);
  const draft = draftOf(folder);
  try {
    const backup = await fill(draft, options);
    await syncTree(draft);
    await moveDurably(draft, folder);
    return backup;
  } finally {
    await rm(draft, { recursive: true, force: true });
  }
}

function fill(draft: string, { home, withKey = false }: Options): Promise<Backup> {
  return readLedger(home, async (snapshot) => {
    const { gate } = await identify(home, snapshot);
    const { size, checkpoint } = await readHead(snapshot);
    await mkdir(draft, { recursive: true, mode: 0o700 });
    const finish = (copy: typeof snapshot): Promise<void> => retire(copy, "backup");
    await copyAudited(snapshot, pathsOf(draft).sqlite, { gate, what: "no backup was made, since the ledger", finish });
    await writeFile(join(draft, "checkpoint.txt"), checkpoint ?? "");
    await copySettings(home, draft);
    await copyMissing(home, draft, withKey ? ["policies", "keys/gate.json", ...SHELVES] : ["policies"]);
    return { gate, size, holdsKey: withKey };
  });
}

/** Without `database`, a command that is given the backup as its home reads the backup, and no password is copied. */
async function copySettings(home: string, draft: string): Promise<void> {
  const settings = await editableSettings(home);
  if (settings.has("database")) settings.delete("database");
  if (settings.contents) await writeFile(pathsOf(draft).settings, settings.toString());
}
