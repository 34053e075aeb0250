import type { Command } from "commander";
import { print } from "../output.js";
import type { RemoteOptions } from "../remote.js";
import { connect, lookUp, supervisorCommand } from "./connect.js";
import { agentText, gist } from "./phrases.js";

/** `approve` and `deny` differ in one word. */
export function decisionCommand(program: Command, decision: "approve" | "deny"): Command {
  return supervisorCommand(program, decision)
    .argument("<application>", "its id")
    .option("--note <text>", "why; kept for supervisors and auditors, and never shown to the agent")
    .action(async (id: string, options: RemoteOptions & { note?: string }) => {
      const supervisor = await connect(options);
      const application = await lookUp(supervisor, id, "application");
      const reply = await supervisor[decision](
        { applicationId: application.id, agent: application.agent },
        options.note,
      );
      print(options, reply, () => [
        [`${decision === "approve" ? "Approved" : "Denied"} ${application.id}: `, gist(application)],
        `Agent ${agentText(application)}`,
      ]);
    });
}
