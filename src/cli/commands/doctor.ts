import type { Command } from "commander";
import { examineHome } from "../doctor/examine.js";
import type { Finding } from "../doctor/finding.js";
import { type HomeOption, homeOption, jsonOption } from "../options.js";
import { bad, caution, good, print, type Span, table } from "../output.js";

const LABELS: Record<Finding["state"], Span> = { ok: good("ok"), warning: caution("warning"), error: bad("error") };

export function register(program: Command): void {
  program
    .command("doctor")
    .description(
      "Checks a home's settings, policies, key, ledger head, outbox, clock and disk. It writes nothing, reads no " +
        "history, and calls nothing but the database. Exits 1 on an error; warnings are allowed.",
    )
    .addOption(homeOption())
    .addOption(jsonOption())
    .action(async (options: HomeOption) => {
      const findings = await examineHome(options.home, Date.now());
      const healthy = findings.every(({ state }) => state !== "error");
      print(options, { healthy, findings }, () =>
        table(findings.map(({ state, check, message }) => [LABELS[state], check, message])),
      );
      process.exitCode = healthy ? 0 : 1;
    });
}
