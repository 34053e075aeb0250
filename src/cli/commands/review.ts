import { Argument, type Command } from "commander";
import { ourExt } from "../../protocol/catalogue.js";
import { escalationNow } from "../../views/present-state.js";
import type { EscalationSummary } from "../../views/queue.js";
import { print } from "../output.js";
import type { RemoteOptions } from "../remote.js";
import { connect, lookUp, supervisorCommand } from "../supervision/connect.js";
import { agentText } from "../supervision/phrases.js";

const DONE = { approve: "Approved", deny: "Denied", withdraw: "Withdrew the approval of" } as const;

export function register(program: Command): void {
  supervisorCommand(program, "review")
    .summary("approve or deny an escalated action")
    .description(
      "Decides an escalated action. An approval serves that exact action once, within 30 minutes. Read it first with show.",
    )
    .argument("<escalation>", "its id")
    .addArgument(new Argument("<decision>", "withdraw takes an approval back").choices(Object.keys(DONE)))
    .option("--note <text>", "why; kept for supervisors and auditors")
    .action(async (id: string, decision: keyof typeof DONE, options: RemoteOptions & { note?: string }) => {
      const supervisor = await connect(options);
      const escalation = (await lookUp(supervisor, id, "escalation")) as EscalationSummary;
      const reply = await supervisor.review({ ...escalation, decisionId: escalation.id }, decision, options.note);
      const { stillNeeded } = ourExt(reply);
      const now = decision === "withdraw" && escalationNow(await supervisor.escalation(escalation.id));
      print(options, reply, () => [
        `${DONE[decision]} ${escalation.id}: ${escalation.operation}`,
        `Agent ${agentText(escalation)}`,
        ...(now ? [now] : []),
        ...(stillNeeded ? [`It still waits, for the approval of ${stillNeeded} more.`] : []),
      ]);
    });
}
