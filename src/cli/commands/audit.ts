import type { Command } from "commander";
import { type AuditReport, unsound } from "../../ledger/audit.js";
import { openHomeToRead } from "../../server/home.js";
import { isDamage } from "../../store/snapshot.js";
import { StoreError } from "../../store/sql.js";
import { auditWithProgress, gateOption, type Identity, identify } from "../ledger/auditing.js";
import { readCheckpointFile } from "../ledger/checkpoint-file.js";
import { type HomeOption, homeOption, jsonOption } from "../options.js";
import { bad, caution, good, type Line, print, UsageError } from "../output.js";

interface Options extends HomeOption {
  since?: string;
  gate?: string;
}

type Findings = AuditReport & Partial<Identity>;

export function register(program: Command): void {
  program
    .command("audit")
    .summary("verify the whole ledger")
    .description(
      "Verifies every entry, what it commits to, the signed request behind it, and the current state. It writes nothing, " +
        "needs no private key, and the gate may be running. Exits 0 if the ledger is sound, 1 if not, 2 if it could not be read.",
    )
    .addOption(homeOption())
    .option("--since <file>", "a checkpoint saved earlier, which the ledger must extend")
    .addOption(gateOption("whose ledger it must be; default: that of keys/gate.json, else the ledger's own word"))
    .addOption(jsonOption())
    .action(async (options: Options) => {
      const findings = await audit(options).catch(asFindings);
      print(options, findings, () => describe(findings, options));
      process.exitCode = findings.sound ? 0 : 1;
    });
}

async function audit(options: Options): Promise<Findings> {
  const since = options.since === undefined ? undefined : await readCheckpointFile(options.since);
  const { sql, close } = await openHomeToRead(options.home);
  try {
    const identity = await identify(options.home, sql, options.gate);
    return { ...(await auditWithProgress(sql, { gate: identity.gate, since })), ...identity };
  } finally {
    await close();
  }
}

/** A database that cannot be reached has not been found unsound, so it must not exit as if it had. */
function asFindings(error: unknown): Findings {
  if (error instanceof StoreError && !isDamage(error)) throw new UsageError(`could not audit: ${error.message}`);
  return unsound(error);
}

function describe({ sound, size, problem, gate, gateFrom }: Findings, { since }: Options): Line[] {
  const whose = gate ? [`Gate: ${gate}, according to ${gateFrom}.`] : [];
  if (!sound) return [[bad("Not sound"), `: ${problem}.`], ...whose];
  return [
    [good("Sound"), `: ${size} entries, with their details, signed requests and the current state.`],
    ...whose,
    ...(gateFrom === "the ledger itself" && !since ? [caution("Give --gate to rule out another gate's ledger.")] : []),
    since ? `It extends the checkpoint in ${since}.` : "Give --since with a saved checkpoint to rule out a rollback.",
  ];
}
