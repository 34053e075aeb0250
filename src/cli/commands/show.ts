import type { Command } from "commander";
import { print } from "../output.js";
import type { RemoteOptions } from "../remote.js";
import { connect, lookUp, supervisorCommand } from "../supervision/connect.js";
import { describeApplication } from "../supervision/describe-application.js";
import { describeEscalation } from "../supervision/describe-escalation.js";

export function register(program: Command): void {
  supervisorCommand(program, "show")
    .description(
      "Shows an application, with every answer in full and how it was marked; or an escalation, with the exact action, the rule and each input.",
    )
    .argument("<id>", "of an application, a credential or an escalation")
    .action(async (id: string, options: RemoteOptions) => {
      const supervisor = await connect(options);
      const item = await lookUp(supervisor, id);
      const view = await supervisor[item.kind](item.id);
      print(options, view, () => (view.kind === "application" ? describeApplication(view) : describeEscalation(view)));
    });
}
