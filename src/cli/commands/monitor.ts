import { existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { type Command, InvalidArgumentError, Option } from "commander";
import { type Sighting, watchLedger } from "../../client/monitor.js";
import { NoteError } from "../../crypto/signed-note.js";
import { DAY, MINUTE, parseDuration, timestamp } from "../../crypto/time.js";
import { replaceFile } from "../../store/files.js";
import { readCheckpointFile } from "../ledger/checkpoint-file.js";
import { gateOption } from "../ledger/options.js";
import { jsonOption } from "../options.js";
import { bad, caution, faint, good, type JsonOption, print, type Span, UsageError } from "../output.js";
import { urlOption } from "../remote.js";

interface Options extends JsonOption {
  url: string;
  gate?: string;
  state: string;
  every: number;
  once?: boolean;
}

const EXIT = { first: 0, unchanged: 0, grown: 0, rolledBack: 1, forked: 1, untrusted: 1, unreachable: 3 } as const;
const ALARMS = { rolledBack: "ROLLED BACK", forked: "FORKED", untrusted: "UNTRUSTED" } as const;

export function register(program: Command): void {
  program
    .command("monitor")
    .description(
      "Checks that each checkpoint a gate shows extends the last, which it keeps in a file. Exits 1 on a fork, a " +
        "rollback or another key. A gate that cannot be reached is reported and asked again; with --once it is exit 3.",
    )
    .addOption(urlOption())
    .addOption(gateOption("the DID that it must have; default: the one first seen").env("ADMISSION_GATE_DID"))
    .option("--state <file>", "where the last checkpoint is kept", "checkpoint.txt")
    .addOption(new Option("--every <duration>", "the pause between looks").default(MINUTE, "1m").argParser(pause))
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
  for (let previous: Sighting | undefined; ; await sleep(options.every)) {
    const sighting = await look(options, last);
    const evidence = await keep(sighting, options.state);
    const isNews = sighting.state !== "unchanged" || !previous || previous.state === "unreachable";
    if (isNews) report(sighting, evidence, options);
    if (options.once || evidence) return EXIT[sighting.state];
    if ("size" in sighting) last = sighting.checkpoint;
    previous = sighting;
  }
}

async function look({ url, gate, state }: Options, last: string | undefined): Promise<Sighting> {
  try {
    return await watchLedger({ url, gate, last });
  } catch (error) {
    throw error instanceof NoteError
      ? new UsageError(`the checkpoint in ${state} does not hold: ${error.message}`)
      : error;
  }
}

/** A checkpoint that conflicts never replaces the last good one. It goes beside it, in the file that is returned. */
async function keep(sighting: Sighting, file: string): Promise<string | undefined> {
  if (sighting.state === "unreachable" || sighting.state === "unchanged") return undefined;
  const evidence = "problem" in sighting ? `${file}.conflict` : undefined;
  await replaceFile(evidence ?? file, sighting.checkpoint);
  return evidence;
}

function report(sighting: Sighting, evidence: string | undefined, options: Options): void {
  const at = timestamp(Date.now());
  print(options, { at, ...sighting, evidence }, () => [[faint(`${at} `), ...describe(sighting, evidence)]]);
}

function describe(sighting: Sighting, evidence: string | undefined): Span[] {
  if (sighting.state === "unreachable") return [caution("Could not check"), `: ${sighting.problem}.`];
  if ("problem" in sighting) {
    return [bad(ALARMS[sighting.state]), `: ${sighting.problem}. What it showed is in ${evidence}.`];
  }
  if (sighting.state === "first") return [`First checkpoint of ${sighting.gate}: ${sighting.size} entries.`];
  return [good("Consistent"), `: ${sighting.size} entries.`];
}
