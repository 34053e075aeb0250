import { existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { type Command, InvalidArgumentError, Option } from "commander";
import { type Sighting, watchLedger } from "../../client/monitor.js";
import { watchWitnesses } from "../../client/witnesses.js";
import { type KeyChange, KeyHistoryError } from "../../crypto/key-history.js";
import { NoteError } from "../../crypto/signed-note.js";
import { DAY, MINUTE, parseDuration, SECOND, timestamp } from "../../crypto/time.js";
import type { Cosignature } from "../../evidence/witnessed.js";
import { replaceFile } from "../../store/files.js";
import { extendKeyHistory, keptKeyHistory, keyHistoryOption } from "../key-history-file.js";
import { readCheckpointFile } from "../ledger/checkpoint-file.js";
import { gateOption } from "../ledger/options.js";
import { describeCosignature, witnessOption } from "../ledger/witnesses.js";
import { jsonOption } from "../options.js";
import { bad, caution, faint, good, type JsonOption, print, type Span, UsageError } from "../output.js";
import { urlOption } from "../remote.js";

interface Options extends JsonOption {
  url: string;
  gate?: string;
  state: string;
  keyHistory?: string;
  every: number;
  once?: boolean;
  witness?: string[];
  wait: number;
}

type Finding = (Sighting & { witnesses?: Cosignature[] }) | { state: "unwitnessed"; problem: string };

const EXIT = {
  first: 0,
  unchanged: 0,
  grown: 0,
  rolledBack: 1,
  forked: 1,
  untrusted: 1,
  unreachable: 3,
  unwitnessed: 3,
} as const;
const ALARMS = { rolledBack: "ROLLED BACK", forked: "FORKED", untrusted: "UNTRUSTED" } as const;

export function register(program: Command): void {
  program
    .command("monitor")
    .description(
      "Checks that each checkpoint a gate shows extends the last, which it keeps in a file. Exits 1 on a fork, a " +
        "rollback or a key that was not appointed. A gate that cannot be reached, or lacks a co-signature, is " +
        "reported and asked again; with --once it is exit 3.",
    )
    .addOption(urlOption())
    .addOption(gateOption("the DID that it must have; default: the one first seen").env("ADMISSION_GATE_DID"))
    .option("--state <file>", "where the last checkpoint is kept", "checkpoint.txt")
    .addOption(keyHistoryOption("where the gate's keys are remembered; default: the state's name, with .keys added"))
    .addOption(new Option("--every <duration>", "the pause between looks").default(MINUTE, "1m").argParser(pause))
    .addOption(witnessOption("each checkpoint"))
    .addOption(
      new Option("--wait <duration>", "how long witnesses may lag").default(15 * SECOND, "15s").argParser(pause),
    )
    .option("--once", "look once, and exit")
    .addOption(jsonOption())
    .action(async (options: Options) => {
      process.exitCode = await follow(options);
    });
}

function pause(text: string): number {
  const duration = parseDuration(text);
  if (duration && duration <= DAY) return duration;
  throw new InvalidArgumentError("It must be a duration such as 30s, of at most 1d.");
}

async function follow(options: Options): Promise<number> {
  let last = existsSync(options.state) ? await readCheckpointFile(options.state) : undefined;
  const keysFile = options.keyHistory || `${options.state}.keys`;
  let keyHistory: readonly KeyChange[] = [];
  for (let previous: Finding | undefined; ; await sleep(options.every)) {
    // Read at every look, since an operator may have put a newer history there.
    const kept = await keptKeyHistory(keysFile, options.gate);
    const sighting = await look(options, last, kept.length < keyHistory.length ? keyHistory : kept);
    if ("size" in sighting && sighting.keyHistory) {
      keyHistory = sighting.keyHistory;
      await extendKeyHistory(keysFile, keyHistory);
    }
    const finding = await withWitnesses(sighting, options);
    // A checkpoint that no witness has co-signed yet still binds the gate.
    if ("size" in sighting && sighting.state !== "unchanged") await replaceFile(options.state, sighting.checkpoint);
    const evidence = await keepConflict(finding, options.state);
    const isNews = finding.state !== "unchanged" || !previous || "problem" in previous;
    if (isNews) report(finding, evidence, options);
    if (options.once || evidence) return EXIT[finding.state];
    if ("size" in sighting) last = sighting.checkpoint;
    previous = finding;
  }
}

async function look(
  { url, gate, state }: Options,
  last: string | undefined,
  keyHistory: readonly KeyChange[],
): Promise<Sighting> {
  try {
    return await watchLedger({ url, gate, last, keyHistory });
  } catch (error) {
    if (error instanceof KeyHistoryError)
      throw new UsageError(`the key history is not that of the gate in ${state}: ${error.message}`);
    throw error instanceof NoteError
      ? new UsageError(`the checkpoint in ${state} does not hold: ${error.message}`)
      : error;
  }
}

async function withWitnesses(sighting: Sighting, { url, gate, witness, wait }: Options): Promise<Finding> {
  if (!witness || !("size" in sighting)) return sighting;
  // A gate could make up an earlier key, and have a second history co-signed under that origin.
  if (gate && gate !== sighting.gate)
    return { state: "unwitnessed", problem: "a witness counts only when the gate is named by its first DID" };
  const found = await watchWitnesses({ url, checkpoint: sighting.checkpoint, witnesses: witness, wait });
  return found.state === "witnessed" ? { ...sighting, witnesses: found.witnesses } : found;
}

/** A checkpoint that conflicts never replaces the last good one. It goes beside it, in the file that is returned. */
async function keepConflict(finding: Finding, file: string): Promise<string | undefined> {
  if (!("problem" in finding && "checkpoint" in finding)) return undefined;
  await replaceFile(`${file}.conflict`, finding.checkpoint);
  return `${file}.conflict`;
}

function report(finding: Finding, evidence: string | undefined, options: Options): void {
  const at = timestamp(Date.now());
  print(options, { at, ...finding, evidence }, () => [[faint(`${at} `), ...describe(finding, evidence)]]);
}

function describe(finding: Finding, evidence: string | undefined): Span[] {
  if (finding.state === "unreachable") return [caution("Could not check"), `: ${finding.problem}.`];
  if (finding.state === "unwitnessed") return [caution("Not witnessed"), `: ${finding.problem}.`];
  if ("problem" in finding) {
    return [bad(ALARMS[finding.state]), `: ${finding.problem}. What it showed is in ${evidence}.`];
  }
  const cosigned = (finding.witnesses ?? []).map((each) => ` Co-signed by ${describeCosignature(each)}.`);
  if (finding.state === "first") return [`First checkpoint of ${finding.gate}: ${finding.size} entries.`, ...cosigned];
  const replaced = finding.newKey ? [caution(` Its key has been replaced by ${finding.newKey}.`)] : [];
  return [good("Consistent"), `: ${finding.size} entries.`, ...cosigned, ...replaced];
}
