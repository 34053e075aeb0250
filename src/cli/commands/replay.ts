import type { Command } from "commander";
import { type Replay, type ReplayStep, replayApplication } from "../../admission/replay.js";
import { readLedger } from "../../server/home.js";
import { timelineOf } from "../../supervision/timeline.js";
import { type HomeOption, homeOption, jsonOption } from "../options.js";
import { bad, caution, good, type Line, print, type Span, table, UsageError } from "../output.js";

const OLD_DRAW =
  "Version 0.1 drew these items with binary arithmetic, so their values and right answers are taken as recorded.";

export function register(program: Command): void {
  program
    .command("replay")
    .description(
      "Repeats an application's draw, trials, screening and built-in scoring from the ledger, and compares them with what " +
        "was recorded. A model's marks are not repeated. Exits 0 if nothing differs, 1 if something does.",
    )
    .argument("<applicationId>", "the application, or its credential")
    .addOption(homeOption())
    .addOption(jsonOption())
    .action(async (id: string, options: HomeOption) => {
      const replayed = await replay(options.home, id.trim());
      print(options, replayed, () => describe(replayed));
      process.exitCode = replayed.same ? 0 : 1;
    });
}

function replay(home: string, id: string): Promise<Replay & { applicationId: string }> {
  return readLedger(home, async (sql) => {
    const timeline = await timelineOf(sql, id);
    if (timeline?.subject.kind !== "application") throw new UsageError(`the ledger has no application ${id}`);
    const replayed = await replayApplication(sql, timeline.records);
    return { applicationId: timeline.subject.id, ...replayed };
  });
}

function describe({ same, grader, steps }: Replay): Line[] {
  const skipped = steps.filter(({ state }) => state === "notRepeated").map(({ step }) => step);
  const caveat = `Open answers were graded by ${grader}, which cannot be repeated here. Its marks are taken as recorded.`;
  return [
    ...table(steps.map(rowOf)),
    "",
    same ? good("All that was repeated came out as recorded.") : bad("The replay differs from the record."),
    ...(skipped.includes("draw") ? [caution(OLD_DRAW)] : []),
    ...(skipped.some((step) => step !== "draw") ? [caution(caveat)] : []),
    ...(grader === undefined ? ["No response was scored."] : []),
  ];
}

function rowOf({ step, state, recorded, repeated }: ReplayStep): Span[] {
  const shown = Array.isArray(recorded) ? `${recorded.length} items` : String(recorded);
  if (state !== "differs") return [state === "same" ? good("same") : caution("not repeated"), step, shown];
  const values = Array.isArray(recorded) ? "--json shows both" : `recorded ${recorded}, repeated ${repeated}`;
  return [bad("differs"), step, values];
}
