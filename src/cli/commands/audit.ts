import type { Command } from "commander";
import { rolesRecordedFrom } from "../../gate/roles/held.js";
import { type AuditReport, unsound } from "../../ledger/audit.js";
import { readLedger } from "../../server/home.js";
import { isDamage } from "../../store/snapshot.js";
import { StoreError } from "../../store/sql.js";
import { keptKeyHistory, seenKeysOption } from "../key-history-file.js";
import { auditWithProgress, type Identity, identify, notSound, oneLine } from "../ledger/auditing.js";
import { readCheckpointFile } from "../ledger/checkpoint-file.js";
import { gateOption, sinceOption } from "../ledger/options.js";
import { type HomeOption, homeOption, jsonOption } from "../options.js";
import { caution, good, type Line, print, UsageError } from "../output.js";

interface Options extends HomeOption {
  since?: string;
  gate?: string;
  keyHistory?: string;
}

type Findings = AuditReport & Partial<Identity> & { rolesFrom?: number | null };

export function register(program: Command): void {
  program
    .command("audit")
    .description(
      "Verifies every entry, what it commits to, the signed request behind it, and the current state. It writes nothing, " +
        "needs no private key, and the gate may be running. Exits 0 if the ledger is sound, 1 if not, 2 if it could not be read.",
    )
    .addOption(homeOption())
    .addOption(sinceOption())
    .addOption(gateOption("whose ledger it must be; default: that of keys/gate.json, else the ledger's own word"))
    .addOption(seenKeysOption())
    .addOption(jsonOption())
    .action(async (options: Options) => {
      const findings = await audit(options).catch(asFindings);
      print(options, findings, () => describe(findings, options));
      process.exitCode = findings.sound ? 0 : 1;
    });
}

async function audit(options: Options): Promise<Findings> {
  const since = options.since === undefined ? undefined : await readCheckpointFile(options.since);
  return readLedger(options.home, async (sql) => {
    const identity = await identify(options.home, sql, options.gate);
    const keyHistory = await keptKeyHistory(options.keyHistory, identity.gate);
    const report = await auditWithProgress(sql, { gate: identity.gate, since, keyHistory });
    return { ...report, ...identity, rolesFrom: report.sound ? await rolesRecordedFrom(sql) : undefined };
  });
}

/** A database that cannot be reached has not been found unsound, so it must not exit as if it had. */
function asFindings(error: unknown): Findings {
  if (error instanceof StoreError && !isDamage(error)) throw new UsageError(`could not audit: ${error.message}`);
  return unsound(error);
}

function describe(findings: Findings, { since }: Options): Line[] {
  const { sound, size, gate, gateFrom, rolesFrom } = findings;
  const whose = gate ? [`Gate: ${oneLine(gate)}, according to ${gateFrom}.`] : [];
  if (!sound) return [notSound(findings), ...whose];
  return [
    [good("Sound"), `: ${size} entries, with their details, signed requests and the current state.`],
    ...whose,
    rolesFrom === null
      ? caution("The ledger records no supervisor or relying party, so signers' roles rest on the gate's word.")
      : `From entry ${rolesFrom}, where the record of roles begins, each supervisor and relying party held the role at the time.`,
    ...(gateFrom === "the ledger itself" && !since ? [caution("Give --gate to rule out another gate's ledger.")] : []),
    since ? `It extends the checkpoint in ${since}.` : "Give --since with a saved checkpoint to rule out a rollback.",
  ];
}
