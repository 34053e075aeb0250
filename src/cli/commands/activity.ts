import { once } from "node:events";
import { type Command, InvalidArgumentError, Option } from "commander";
import type { SupervisorClient } from "../../client/supervisor.js";
import { parseDuration, parseTimestamp, timestamp } from "../../crypto/time.js";
import { OUTCOMES } from "../../policy/outcome.js";
import { type ActionSummary, type ActivityQuery, RESULTS } from "../../views/activity.js";
import { CSV_HEADER, csvRows } from "../../views/activity-csv.js";
import type { Page } from "../../views/page.js";
import { positiveArgument } from "../options.js";
import { faint, type Line, print, table } from "../output.js";
import type { RemoteOptions } from "../remote.js";
import { agentDid, connect, supervisorCommand } from "../supervision/connect.js";
import { inline, styled } from "../supervision/phrases.js";

type Options = RemoteOptions & ActivityQuery & { csv?: boolean };

/** A table is for reading. CSV and JSON hold every action unless `--limit` says otherwise. */
const TABLE_ROWS = 100;

export function register(program: Command): void {
  supervisorCommand(program, "activity")
    .description("Lists actions, newest first: one row for each, however many decisions, reviews and reports it took.")
    .argument("[agent]", "an agent's DID; its delegates' actions are included")
    .option(
      "--since <time>",
      "how far back: a duration such as 7d, a date in UTC, or a timestamp",
      timeArgument("00:00:00"),
    )
    .option("--until <time>", "the latest to include, in the same forms", timeArgument("23:59:59.999"))
    .option("--operation <name>", "only this operation, or a pattern such as backup.*")
    .addOption(new Option("--outcome <outcome>", "only those that now have this outcome").choices(OUTCOMES))
    .option("--policy <id>", "only those under this policy")
    .option(
      "--limit <number>",
      `the most to list; default: ${TABLE_ROWS} in a table, and otherwise all`,
      positiveArgument,
    )
    .option("--after <key>", "go on from an earlier list")
    .addOption(new Option("--csv", "print CSV").conflicts("json"))
    .action(async (did: string | undefined, options: Options) => {
      const { since, until, operation, outcome, policy, after, csv, json } = options;
      const agent = did === undefined ? undefined : agentDid(did);
      const limit = options.limit ?? (csv || json ? Infinity : TABLE_ROWS);
      const query = { agent, since, until, operation, outcome, policy, after, limit };
      const pages = (await connect(options)).allActivity(query);
      if (csv) return printCsv(pages);
      const all: Page<ActionSummary> = { items: [] };
      for await (const { items, next } of pages) {
        all.items.push(...items);
        all.next = next;
      }
      print(options, all, () => describe(all));
    });
}

function timeArgument(timeOfDay: string): (text: string) => string {
  return (text) => {
    const duration = parseDuration(text);
    const time =
      duration === undefined
        ? (parseTimestamp(text) ?? parseTimestamp(`${text}T${timeOfDay}Z`))
        : Date.now() - duration;
    if (time !== undefined) return timestamp(Math.max(0, time));
    throw new InvalidArgumentError("It must be a duration such as 7d, a date such as 2026-01-31, or a timestamp.");
  };
}

/** A page at a time, so that any length of history fits in memory. */
async function printCsv(pages: ReturnType<SupervisorClient["allActivity"]>): Promise<void> {
  let header = CSV_HEADER;
  for await (const { items } of pages) {
    if (!process.stdout.write(header + csvRows(items))) await once(process.stdout, "drain");
    header = "";
  }
}

const MAX_CELL_LENGTH = 60;

function brief(value: unknown): string {
  const characters = [...(value === undefined ? "-" : inline(value))];
  return characters.length > MAX_CELL_LENGTH
    ? `${characters.slice(0, MAX_CELL_LENGTH - 1).join("")}…`
    : characters.join("");
}

function describe({ items, next }: Page<ActionSummary>): Line[] {
  if (items.length === 0) return ["No action matches."];
  const rows = items.map(({ id, at, agent, operation, target, params, outcome, result }) => [
    ...[at, agent, operation, brief(target), brief(params), outcome],
    styled(RESULTS[result]),
    faint(id),
  ]);
  const header = ["TIME", "AGENT", "OPERATION", "TARGET", "PARAMETERS", "OUTCOME", "RESULT", "ID"].map(faint);
  return [...table([header, ...rows]), ...(next ? [faint(`For more, add: --after=${next}`)] : [])];
}
