import { existsSync } from "node:fs";
import { stat } from "node:fs/promises";
import type { Command } from "commander";
import { readHead } from "../../ledger/checkpoints.js";
import { ledgerLocation, pathsOf, readSettings } from "../../server/home.js";
import { replaceFile } from "../../store/files.js";
import { retire } from "../../store/sqlite.js";
import { isPostgres, openAlone } from "../../store/store.js";
import { identify, requireSound } from "../ledger/auditing.js";
import { copyAudited, editableSettings } from "../ledger/copying.js";
import { type HomeOption, homeOption, jsonOption } from "../options.js";
import { print, UsageError } from "../output.js";

export function register(program: Command): void {
  program
    .command("migrate")
    .description(
      "Audits the home's ledger, copies it to an empty PostgreSQL database, audits the copy, retires the SQLite " +
        "file so that no gate opens it again, and sets `database` in gate.yaml. Stop the gate first.",
    )
    .argument("<url>", "the database, as postgres://user@host/name; a password may go in PGPASSWORD")
    .addOption(homeOption())
    .addOption(jsonOption())
    .action(async (url: string, options: HomeOption) => {
      const moved = await moveToPostgres(options.home, url.trim());
      print(options, moved, () => [
        `Moved ${moved.size} entries to PostgreSQL, audited before and after. gate.yaml now names the database.`,
        `${moved.retired} is retired, and no gate will open it. Leave it there, so that none begins a new ledger in its place.`,
      ]);
    });
}

/** In this order, a crash at any step leaves one ledger in use, or none: never two. */
async function moveToPostgres(home: string, url: string): Promise<{ gate: string; size: number; retired: string }> {
  // The message leaves out the URL, which may hold a password.
  if (!isPostgres(url)) throw new UsageError("the database must be a postgres:// URL");
  const settings = await readSettings(home);
  if (settings.database)
    throw new UsageError("gate.yaml already names a database; migrate sets that itself, when it is done");
  const file = ledgerLocation(home, settings);
  const { sql, close } = await openAlone(file);
  try {
    const { gate } = await identify(home, sql);
    const size = await requireSound("nothing was moved, since the ledger", sql, { gate });
    const since = (await readHead(sql)).checkpoint ?? undefined;
    await copyAudited(sql, url, { gate, since, what: "nothing was moved, since the copy" });
    await retire(sql, "moved");
    await nameDatabase(home, url);
    return { gate, size, retired: file };
  } finally {
    await close();
  }
}

async function nameDatabase(home: string, url: string): Promise<void> {
  const { settings: file } = pathsOf(home);
  const settings = await editableSettings(home);
  if (settings.toJS() === null) settings.contents = null;
  settings.set("database", url);
  const mode = URL.parse(url)?.password || !existsSync(file) ? 0o600 : (await stat(file)).mode;
  await replaceFile(file, settings.toString(), mode);
}
