import type { Command } from "commander";
import { type Attempt, attemptOf } from "../../actions/reported-results.js";
import { requestOf } from "../../ledger/records.js";
import { readLedger } from "../../server/home.js";
import { type History, historyOf } from "../../supervision/timeline.js";
import { describeRecord } from "../ledger/record-lines.js";
import { type HomeOption, homeOption, jsonOption } from "../options.js";
import { bad, caution, good, type Line, print, strong, table, UsageError } from "../output.js";

export function register(program: Command): void {
  program
    .command("explain")
    .summary("show every record behind an id")
    .description(
      "Shows every entry about a decision, application, credential or delegation, with each input that the gate " +
        "evaluated. This is the operator's view: it includes answers, notes and held-out items.",
    )
    .argument("<id>", "the id of any of those, or an entry's digest")
    .addOption(homeOption())
    .addOption(jsonOption())
    .action(async (id: string, options: HomeOption) => {
      const history = await readLedger(options.home, (sql) => historyOf(sql, id.trim().toLowerCase()));
      if (!history)
        throw new UsageError(`the ledger has no decision, application, credential, delegation or entry ${id}`);
      const attempt = attemptIn(history);
      print(options, asJson(history, attempt), () => describe(history, attempt));
    });
}

/** A grant and the redemption that used it up are one attempt. A refusal is none, unless someone reported on it. */
function attemptIn({ subject, records }: History): Attempt | undefined {
  if (subject.kind !== "decision") return undefined;
  const { id, redeems, outcome } = subject.decision;
  const entries = records.map(({ entry }) => entry);
  if (outcome === "ALLOW") return attemptOf(redeems ?? id, entries);
  const wasReported = entries.some((entry) => entry.kind === "actionReported" && entry.decisionId === id);
  return wasReported ? attemptOf(id, entries) : undefined;
}

function asJson({ subject: { kind, id }, records }: History, attempt: Attempt | undefined): object {
  const shown = records.map((record) => {
    const { digest, entry, detail } = record;
    return { digest, entry, detail, request: requestOf(record) ?? null };
  });
  return { kind, id, attempt, records: shown };
}

function describe({ subject, records }: History, attempt: Attempt | undefined): Line[] {
  const outcome = subject.kind === "decision" ? `: ${subject.decision.outcome}` : "";
  return [
    strong(`${subject.kind} ${subject.id}${outcome}`),
    ...(attempt ? describeAttempt(attempt) : []),
    ...records.flatMap((record) => ["", ...describeRecord(record, records)]),
  ];
}

function describeAttempt({ effect, ...stages }: Attempt): Line[] {
  const colour = { succeeded: good, failed: bad, unknown: caution }[effect];
  const reported = Object.entries(stages).map(([stage, result]) => [`  ${stage}`, result ?? "not reported"]);
  return table([...reported, ["  effect", colour(effect)]]);
}
