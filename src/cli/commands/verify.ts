import { createReadStream } from "node:fs";
import { buffer } from "node:stream/consumers";
import type { Command } from "commander";
import { MAX_BUNDLE_BYTES, NotABundle } from "../../evidence/bundle.js";
import {
  type Check,
  type Verification,
  type VerifiedAdmission,
  type VerifyOptions,
  verify,
} from "../../evidence/verify.js";
import { durationArgument } from "../duration.js";
import { extendKeyHistory, keptKeyHistory, keyHistoryOption } from "../key-history-file.js";
import { describeCosignature, witnessOption } from "../ledger/witnesses.js";
import { jsonOption } from "../options.js";
import { bad, caution, faint, good, type JsonOption, type Line, print, table, UsageError } from "../output.js";

const EXIT = { admitted: 0, refuted: 1, unknown: 3 };

const MARKS = { established: good("yes    "), refuted: bad("NO     "), unknown: caution("unknown") };

const CONCLUSIONS = {
  admitted: good("Admitted and in force."),
  refuted: bad("Not admitted: this bundle does not hold."),
  unknown: caution("Could not establish: the evidence is stale or incomplete. That is neither a yes nor a no."),
};

export function register(program: Command): void {
  program
    .command("verify")
    .description(
      "Verifies an evidence bundle with no network. Exits 0 if the agent is admitted and in force, " +
        "1 if it is established that it is not, and 3 if that could not be established.",
    )
    .argument("<bundle>", "the file that `evidence` wrote")
    .requiredOption("--gate <did>", "the gate that you trust")
    .option("--policy <id>", "the policy that the agent must be admitted under")
    .option(
      "--supervisor <did>",
      "a supervisor whom you trust, who must have signed the approval; if repeated, any one of them",
      (did, dids: string[] = []) => [...dids, did],
    )
    .addOption(keyHistoryOption())
    .option("--max-age <duration>", "how old the signed status may be (default: 5m)", durationArgument)
    .addOption(witnessOption("the admission"))
    .addOption(jsonOption())
    .action(async (file: string, options: Omit<VerifyOptions, "keyHistory"> & JsonOption & { keyHistory?: string }) => {
      const kept = options.keyHistory;
      const seen = await keptKeyHistory(kept, options.gate);
      const verification = await verifyFile(file, { ...options, keyHistory: seen });
      if (kept) await extendKeyHistory(kept, verification.keyHistory);
      print(options, verification, () => describe(verification));
      process.exitCode = EXIT[verification.outcome];
    });
}

async function verifyFile(file: string, options: VerifyOptions): Promise<Verification> {
  // One byte past the limit is enough to refuse a file by.
  const bytes = await buffer(createReadStream(file, { end: MAX_BUNDLE_BYTES })).catch((error: Error) => {
    throw new UsageError(`${file} cannot be read: ${error.message}`);
  });
  return verify(bytes, options).catch((error: unknown) => {
    throw error instanceof NotABundle ? new UsageError(`${file}: ${error.message}`) : error;
  });
}

/** A reason may quote the bundle, which must not get a line of its own. */
const checkLine = ({ state, claim, reason }: Check): Line => [
  MARKS[state],
  `  ${claim}`,
  faint(reason ? `: ${reason.replace(/\s+/g, " ")}` : ""),
];

function approvalCaveat({ supervisorSigned }: VerifiedAdmission, checks: Check[]): string {
  if (!supervisorSigned) return "The bundle holds no signature of theirs: the approval rests on the gate's word.";
  return checks.some(({ name }) => name === "supervisor")
    ? "They signed it, and you named them."
    : "They signed it. That they are a supervisor rests on the gate's word, unless you give --supervisor.";
}

function describe({ outcome, checks, admission }: Verification): Line[] {
  const lines = [...checks.map(checkLine), "", CONCLUSIONS[outcome]];
  if (!admission) return lines;
  const { agent, policy, policyVersion, tier, scope, supervisor, accountable, validUntil, statusAsOf } = admission;
  return lines.concat(
    table([
      ["  agent", agent],
      ["  policy", `${policy}/${policyVersion}`],
      ["  tier", `${tier}: ${scope.join(", ") || "no scope"}`],
      ["  approved by", supervisor],
      ["", approvalCaveat(admission, checks)],
      ...accountable.map((party) => ["  accountable", party]),
      ["  valid until", validUntil],
      ["  status as of", statusAsOf],
      ...(admission.witnesses ?? []).map((each) => ["  co-signed by", describeCosignature(each)]),
    ]),
  );
}
