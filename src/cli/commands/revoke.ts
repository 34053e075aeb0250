import type { Command } from "commander";
import type { SupervisorClient } from "../../client/supervisor.js";
import { print, UsageError } from "../output.js";
import type { RemoteOptions } from "../remote.js";
import { agentDid, connect, findAgent, lookUp, NotFound, supervisorCommand } from "../supervision/connect.js";
import { agentText } from "../supervision/phrases.js";

interface Options extends RemoteOptions {
  reason: string;
  policy?: string;
}

export function register(program: Command): void {
  supervisorCommand(program, "revoke")
    .description(
      "Revokes a credential for good, with all that was delegated from it, or withdraws an approval not yet collected.",
    )
    .argument("<id>", "the agent's DID, its credential's id, or its application's")
    .option("--policy <id>", "with a DID: the policy, when the agent holds several")
    .requiredOption("--reason <text>", "why; kept for supervisors and auditors")
    .action(async (given: string, options: Options) => {
      const supervisor = await connect(options);
      const id = given.trim().startsWith("did:") ? await heldBy(supervisor, agentDid(given), options.policy) : given;
      const application = await lookUp(supervisor, id, "application");
      const reply = await supervisor.revoke({ credentialId: application.id, agent: application.agent }, options.reason);
      print(options, reply, () => [`Revoked ${reply.credentialId}`, `Agent ${agentText(application)}`]);
    });
}

/** The id of the agent's credential or, if it has none, of its approved application. */
async function heldBy(supervisor: SupervisorClient, did: string, policy: string | undefined): Promise<string> {
  const { standings = [], applications = [] } = (await findAgent(supervisor, did)) ?? {};
  const byPolicy = new Map<string, string>();
  for (const each of applications)
    if (each.state === "approved" || each.state === "offered") byPolicy.set(each.policy, each.id);
  for (const each of standings) if (each.credentialId) byPolicy.set(each.policy, each.credentialId);

  const policies = [...byPolicy.keys()].filter((id) => id === (policy ?? id));
  if (policies.length > 1)
    throw new UsageError(
      `${did} holds ${policies.join(", ")}; name one with --policy, or stop all at once with suspend`,
    );
  const id = byPolicy.get(policies[0] ?? "");
  if (id) return id;
  throw new NotFound(`${did} holds no credential or approval to revoke; to stop a delegate, use suspend`);
}
