import type { Command } from "commander";
import { print } from "../output.js";
import type { RemoteOptions } from "../remote.js";
import { connect, lookUp, supervisorCommand } from "../supervision/connect.js";
import { agentText } from "../supervision/phrases.js";

export function register(program: Command): void {
  supervisorCommand(program, "revoke")
    .summary("revoke a credential")
    .description(
      "Revokes a credential for good, with all that was delegated from it, or withdraws an approval not yet collected.",
    )
    .argument("<id>", "the credential's id, or its application's")
    .requiredOption("--reason <text>", "why; kept for supervisors and auditors")
    .action(async (id: string, options: RemoteOptions & { reason: string }) => {
      const supervisor = await connect(options);
      const application = await lookUp(supervisor, id, "application");
      const reply = await supervisor.revoke({ credentialId: application.id, agent: application.agent }, options.reason);
      print(options, reply, () => [`Revoked ${reply.credentialId}`, `Agent ${agentText(application)}`]);
    });
}
