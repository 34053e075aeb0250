import type { Command } from "commander";
import { describeEndings, type RestoreOptions, restore } from "../ledger/restoring.js";
import { homeOption, jsonOption } from "../options.js";
import { caution, type JsonOption, print, UsageError } from "../output.js";

export function register(program: Command): void {
  program
    .command("restore")
    .description(
      "Audits a backup, checks it against a saved checkpoint and the home's present ledger, and makes it the home's " +
        "ledger. A SQLite ledger that is there is set aside, and a PostgreSQL database must be empty: nothing is " +
        "deleted or overwritten. Stop the gate first.",
    )
    .argument("<backup>", "a folder written by `admission-gate backup`")
    .addOption(homeOption())
    .option("--since <file>", "the newest checkpoint that you have saved, which the backup must extend")
    .option("--accept-loss", "go ahead even if entries are lost; monitors will report a rollback or a fork")
    .addOption(jsonOption())
    .action(async (backup: string, options: RestoreOptions & JsonOption) => {
      if (options.since === undefined && !options.acceptLoss) {
        throw new UsageError("give --since with your newest saved checkpoint or, if you have none, --accept-loss");
      }
      const restored = await restore(backup, options);
      const { size, lost, endings, setAside, copied, hasKey } = restored;
      print(options, restored, () => [
        `Restored ${size} entries, and audited them.`,
        ...(setAside ? [`The ledger that was there is now in ${setAside}.`] : []),
        ...(copied.length > 0 ? [`Taken from the backup, since the home had none: ${copied.join(", ")}.`] : []),
        ...(hasKey ? [] : [caution("The home has no keys/gate.json. Put the gate's key there before you serve it.")]),
        ...lost.map((loss) => caution(`Entries were lost: ${loss}.`)),
        ...describeEndings(endings),
      ]);
    });
}
