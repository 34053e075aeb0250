import { existsSync } from "node:fs";
import { link, mkdir, mkdtemp, rename, rm } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import { readKeyFile } from "../../crypto/key-file.js";
import type { Entry } from "../../evidence/entries.js";
import { departure, extendsTree, readHead, savedTree, signedTree } from "../../ledger/checkpoints.js";
import { readKeys } from "../../ledger/keys.js";
import { ownerOf, pathsOf, readLedger, readSettings } from "../../server/home.js";
import { readRetired, SHELVES } from "../../server/key-files.js";
import { draftOf, moveDurably, sync, syncTree } from "../../store/files.js";
import { isDamage } from "../../store/snapshot.js";
import type { Sql } from "../../store/sql.js";
import { refuseIfInUse } from "../../store/sqlite.js";
import { UsageError } from "../output.js";
import { identify } from "./auditing.js";
import { readCheckpointFile } from "./checkpoint-file.js";
import { copyAudited, copyMissing, type LedgerCopy } from "./copying.js";
import { lossesOf } from "./losses.js";

export interface RestoreOptions {
  home: string;
  since?: string;
  acceptLoss?: boolean;
}

interface Shortfall {
  /** Each sign that the backup is not the whole ledger. */
  lost: string[];
  endings: Entry[];
}

export interface Restored extends Shortfall {
  gate: string;
  size: number;
  setAside?: string;
  copied: string[];
  hasKey: boolean;
}

class WouldLoseEntries extends Error {
  readonly code = "wouldLoseEntries";

  constructor({ lost, endings }: Shortfall) {
    const advice = "Nothing was changed. Find a newer backup, or add --accept-loss.";
    super([`the backup is not the whole ledger: ${lost.join("; ")}.`, ...describeEndings(endings), advice].join("\n"));
  }
}

export async function restore(folder: string, options: RestoreOptions): Promise<Restored> {
  const { home } = options;
  const { sqlite, gateKey } = pathsOf(home);
  if (!existsSync(pathsOf(folder).sqlite)) throw new UsageError(`${folder} is not a backup: it has no ledger/gate.db`);
  if (resolve(folder) === resolve(home))
    throw new UsageError("name another folder as --home, so that the backup is kept");
  const { database } = await readSettings(home);
  if (!database) refuseIfInUse(sqlite);

  return readLedger(folder, async (backup) => {
    const retired = await retiredKeyOf(backup, home);
    const { gate } = await identify(existsSync(gateKey) ? home : folder, backup, retired);
    // The saved checkpoint may be by a key that such a backup has not heard of, and the loss is certain anyway.
    const against = retired ? { home } : options;
    const shortfall = await shortfallOf(backup, gate, against, Boolean(database) || existsSync(sqlite));
    if (retired)
      shortfall.lost.push("the backup is from before the key was rotated, so `key rotate` must be run again");
    if (shortfall.lost.length > 0 && !options.acceptLoss) throw new WouldLoseEntries(shortfall);

    const copy = { gate, what: "nothing was restored, since the backup" };
    const setAside = database ? void (await copyAudited(backup, database, copy)) : await intoFile(backup, sqlite, copy);
    await mkdir(home, { recursive: true });
    const copied = await copyMissing(folder, home, ["gate.yaml", "policies", "keys/gate.json", ...SHELVES]);
    return { gate, size: (await readHead(backup)).size, ...shortfall, setAside, copied, hasKey: existsSync(gateKey) };
  });
}

/** The backup's key, if the home has since retired it. */
async function retiredKeyOf(backup: Sql, home: string): Promise<string | undefined> {
  const [{ gateKey }, first] = [pathsOf(home), await ownerOf(backup)];
  if (!first || !existsSync(gateKey)) return undefined;
  const keys = await readKeys(backup, first);
  return keys.has((await readKeyFile(gateKey)).did) ? undefined : (await readRetired(home, keys.current))?.did;
}

async function shortfallOf(
  backup: Sql,
  gate: string,
  { home, since }: RestoreOptions,
  hasLedger: boolean,
): Promise<Shortfall> {
  const keys = await readKeys(backup, gate);
  const tree = await signedTree((await readHead(backup)).checkpoint, keys);
  const saved = since === undefined ? undefined : await savedTree(await readCheckpointFile(since), keys);
  const lost = saved && !(await extendsTree(backup, tree, saved)) ? [departure(tree, saved).message] : [];
  const present = hasLedger
    ? await readLedger(home, (sql) => lossesOf(sql, backup, tree, gate)).catch(unlessDamage)
    : undefined;
  if (present && !present.covered) lost.push("the home's ledger has entries that the backup lacks");
  return { lost, endings: present?.endings ?? [] };
}

/** A ledger too broken to read is the very reason to restore. */
function unlessDamage(error: unknown): undefined {
  if (!isDamage(error)) throw error;
  return undefined;
}

export function describeEndings(endings: Entry[]): string[] {
  const suspensions = endings.filter(({ kind }) => kind === "authoritySuspended");
  const others = endings.filter(({ kind }) => kind !== "authoritySuspended");
  return [
    ...listed("These are not in the backup. Revoke or withdraw again what they ended:", others),
    ...listed("These suspensions are not in the backup. Suspend again what they stopped:", suspensions),
  ];
}

function listed(heading: string, entries: Entry[]): string[] {
  const lines = entries.map(
    ({ format, index, previous, commitment, kind, at, ...facts }) => `  ${at} ${kind} ${JSON.stringify(facts)}`,
  );
  return lines.length > 0 ? [heading, ...lines] : [];
}

/** Restores into a SQLite file. Returns the folder that the previous file was moved to. */
async function intoFile(backup: Sql, file: string, copy: LedgerCopy): Promise<string | undefined> {
  const draft = draftOf(file);
  try {
    await copyAudited(backup, draft, copy);
    refuseIfInUse(file);
    const aside = await setAside(file);
    await moveDurably(draft, file);
    return aside;
  } finally {
    await rm(draft, { force: true });
  }
}

/** The file is linked, not moved: a crash must not leave the home with no ledger, where a gate would begin a new one. */
async function setAside(file: string): Promise<string | undefined> {
  // A journal that stayed would be played into the restored file.
  const present = ["", "-wal", "-shm", "-journal"].map((suffix) => file + suffix).filter(existsSync);
  if (present.length === 0) return undefined;
  const folder = await mkdtemp(join(dirname(file), `replaced-${new Date().toISOString().slice(0, 10)}-`));
  for (const path of present) await (path === file ? link : rename)(path, join(folder, basename(path)));
  await syncTree(folder);
  await sync(dirname(file));
  return folder;
}
