import type { Command } from "commander";
import { type ReportedResults, resultsOf } from "../../actions/reported-results.js";
import { requestOf, type StoredRecord } from "../../ledger/records.js";
import { readLedger } from "../../server/home.js";
import { type Timeline, timelineOf } from "../../supervision/timeline.js";
import { describeRecord } from "../ledger/record-lines.js";
import { type HomeOption, homeOption, jsonOption } from "../options.js";
import { bad, caution, good, type Line, print, strong, table, UsageError } from "../output.js";

export function register(program: Command): void {
  program
    .command("explain")
    .summary("show every record behind an id")
    .description(
      "Shows every entry about an agent, decision, application, credential or delegation, with each input that the gate " +
        "evaluated. This is the operator's view: it includes answers, notes and held-out items.",
    )
    .argument("<id>", "an agent's DID, the id of any of the others, or an entry's digest")
    .addOption(homeOption())
    .addOption(jsonOption())
    .action(async (id: string, options: HomeOption) => {
      const timeline = await readLedger(options.home, (sql) => timelineOf(sql, id));
      if (!timeline)
        throw new UsageError(`the ledger has no agent, decision, application, credential, delegation or entry ${id}`);
      const attempt = attemptIn(timeline);
      print(options, asJson(timeline, attempt), () => describe(timeline, attempt));
    });
}

interface Attempt extends ReportedResults {
  /** For an escalation, the decision that used its approval. The results are that decision's. */
  allowedAs?: string;
}

/** A grant and the redemption that used it up are one attempt. A refusal is none, unless someone reported on it. */
function attemptIn({ subject, records }: Timeline): Attempt | undefined {
  if (subject.kind !== "decision") return undefined;
  const { id, redeems, outcome, escalation_id } = subject.decision;
  const reportsOn = (decisionId: string) =>
    records.flatMap(({ entry }) => (entry.kind === "actionReported" && entry.decisionId === decisionId ? [entry] : []));
  if (outcome === "ALLOW") return resultsOf(reportsOn(redeems ?? id));
  const allowedAs = outcome === "ESCALATE" ? allowedAfter(escalation_id, records) : undefined;
  if (allowedAs) return { allowedAs, ...resultsOf(reportsOn(allowedAs)) };
  const reports = reportsOn(id);
  return reports.length > 0 ? resultsOf(reports) : undefined;
}

/** The oldest is the grant, since a redemption comes after it. */
function allowedAfter(escalationId: string | null, records: StoredRecord[]): string | undefined {
  const decided = records.filter(
    (record): record is StoredRecord<"actionDecided"> => record.entry.kind === "actionDecided",
  );
  return decided.find(({ entry, detail }) => entry.outcome === "ALLOW" && detail.escalationId === escalationId)?.entry
    .decisionId;
}

function asJson({ subject: { kind, id }, records }: Timeline, attempt: Attempt | undefined): object {
  const shown = records.map((record) => {
    const { digest, entry, detail } = record;
    return { digest, entry, detail, request: requestOf(record) ?? null };
  });
  return { kind, id, attempt, records: shown };
}

function describe({ subject, records }: Timeline, attempt: Attempt | undefined): Line[] {
  const outcome = subject.kind === "decision" ? `: ${subject.decision.outcome}` : "";
  return [
    strong(`${subject.kind} ${subject.id}${outcome}`),
    ...(attempt ? describeAttempt(attempt) : []),
    ...records.flatMap((record) => ["", ...describeRecord(record, records)]),
  ];
}

function describeAttempt({ allowedAs, effect, ...stages }: Attempt): Line[] {
  const colour = { succeeded: good, failed: bad, unknown: caution }[effect];
  const reported = Object.entries(stages).map(([stage, result]) => [`  ${stage}`, result ?? "not reported"]);
  return table([...(allowedAs ? [["  allowed as", allowedAs]] : []), ...reported, ["  effect", colour(effect)]]);
}
