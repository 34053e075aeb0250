import { existsSync } from "node:fs";
import type { Command } from "commander";
import { checkExtends, readHead, savedTree, signedTree } from "../../ledger/checkpoints.js";
import { exportLedger, NotAnExport, verifyExport } from "../../ledger/export.js";
import { readKeys } from "../../ledger/keys.js";
import { InvalidFile } from "../../policy/problems.js";
import { readLedger } from "../../server/home.js";
import { LEDGER_RULES } from "../../server/ledger-rules.js";
import { replaceFile } from "../../store/files.js";
import { keptKeyHistory, seenKeysOption } from "../key-history-file.js";
import { identify, notSound } from "../ledger/auditing.js";
import { readCheckpointFile } from "../ledger/checkpoint-file.js";
import { linesOf, writeNewFile } from "../ledger/export-file.js";
import { printLedgerKey } from "../ledger/key.js";
import { gateOption, sinceOption } from "../ledger/options.js";
import { type HomeOption, homeOption, jsonOption } from "../options.js";
import { caution, good, type JsonOption, print, progressBar, UsageError } from "../output.js";

export function register(program: Command): void {
  const ledger = program.command("ledger");
  ledger
    .command("checkpoint")
    .summary("print or save the signed checkpoint")
    .description("Prints the signed checkpoint, or saves it. A saved one is replaced only by one that extends it.")
    .argument("[file]", "where to save it")
    .addOption(homeOption())
    .addOption(jsonOption())
    .action(saveCheckpoint);
  ledger
    .command("key")
    .summary("print the key that a witness needs")
    .description("Prints the ledger's C2SP verifier key, which a witness is configured with. Its name is the origin.")
    .addOption(homeOption())
    .addOption(jsonOption())
    .action(printLedgerKey);
  ledger
    .command("export")
    .summary("write the ledger as JSON Lines")
    .description("Writes the public entries and their checkpoint as JSON Lines, which verify alone.")
    .argument("<file>", "a new file")
    .addOption(homeOption())
    .option("--private", "add what lies beside the entries: answers, notes, and the exam's questions and salt")
    .addOption(jsonOption())
    .action(exportTo);
  ledger
    .command("verify")
    .summary("verify an export")
    .description("Verifies an export with no home and no network. Exits 0 if it is sound, 1 if not.")
    .argument("<file>", "the export")
    .addOption(gateOption("whose ledger it must be").makeOptionMandatory())
    .addOption(sinceOption())
    .addOption(seenKeysOption())
    .addOption(jsonOption())
    .action(verifyFile);
}

function saveCheckpoint(file: string | undefined, options: HomeOption): Promise<void> {
  return readLedger(options.home, async (sql) => {
    const { gate } = await identify(options.home, sql);
    const { checkpoint } = await readHead(sql);
    if (checkpoint === null) throw new UsageError("the ledger has no checkpoint, since its gate has never started");
    const keys = await readKeys(sql, gate);
    const signed = await signedTree(checkpoint, keys);
    if (file && existsSync(file))
      await checkExtends(sql, signed, await savedTree(await readCheckpointFile(file), keys));
    if (file) await replaceFile(file, checkpoint);
    print(options, { gate, size: signed.size, checkpoint, file }, () => [
      file ? `Saved the checkpoint of ${signed.size} entries in ${file}.` : checkpoint.trimEnd(),
    ]);
  });
}

function exportTo(file: string, options: HomeOption & { private?: boolean }): Promise<void> {
  return readLedger(options.home, async (sql) => {
    const [{ gate }, { size }] = [await identify(options.home, sql), await readHead(sql)];
    const isPrivate = options.private === true;
    const bar = progressBar("Exporting");
    const pieces = exportLedger(sql, { gate, private: isPrivate, onProgress: bar.update });
    await writeNewFile(file, pieces, isPrivate ? 0o600 : 0o666).finally(bar.stop);
    print(options, { gate, size, private: isPrivate, file }, () => [
      `Wrote ${size} entries to ${file}.`,
      isPrivate ? caution("It holds answers, notes and the exam's secrets.") : "It holds only what is public.",
      `Verify it with: admission-gate ledger verify ${file} --gate ${gate}`,
    ]);
  });
}

async function verifyFile(
  file: string,
  options: JsonOption & { gate: string; since?: string; keyHistory?: string },
): Promise<void> {
  const since = options.since === undefined ? undefined : await readCheckpointFile(options.since);
  const keyHistory = await keptKeyHistory(options.keyHistory, options.gate);
  const bar = progressBar("Verifying");
  const report = await verifyExport(linesOf(file), {
    gate: options.gate,
    rules: LEDGER_RULES,
    since,
    keyHistory,
    onProgress: bar.update,
  })
    .catch((error: unknown) => {
      const fix = "write one with `admission-gate ledger export`, and keep it in UTF-8";
      throw error instanceof NotAnExport ? new InvalidFile([{ file, line: 0, message: error.message, fix }]) : error;
    })
    .finally(bar.stop);
  const what = report.private ? "entries, with their details and signed requests" : "public entries";
  print(options, report, () => [report.sound ? [good("Sound"), `: ${report.size} ${what}.`] : notSound(report)]);
  process.exitCode = report.sound ? 0 : 1;
}
