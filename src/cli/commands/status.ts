import type { Command } from "commander";
import { RelyingPartyClient } from "../../client/relying-party.js";
import { signerFromSeed } from "../../crypto/sodium.js";
import { bad, caution, good, print, table } from "../output.js";
import { connectOptions, type RemoteOptions, remote } from "../remote.js";

const STYLE = { admitted: good, sandboxed: caution, suspended: bad, expired: caution, revoked: bad };

export function register(program: Command): void {
  const command = program
    .command("status")
    .summary("show an agent's standing")
    .description(
      "Shows an agent's standing, as the gate signs it now. A key is needed only where status is not public.",
    )
    .argument("<agent>", "the agent's DID, or a credential's id")
    .option("--policy <id>", "the policy, when the agent holds several");

  remote(command).action(async (subject: string, options: RemoteOptions & { policy?: string }) => {
    const connect = await connectOptions(options, options.key ? undefined : signerFromSeed());
    const query = subject.startsWith("did:") ? { agent: subject } : { credentialId: subject };
    const status = await new RelyingPartyClient(connect).status({ ...query, policy: options.policy });
    print(options, status, () =>
      table([
        ["Standing", STYLE[status.standing](status.standing)],
        ["Agent", status.agent],
        ["Policy", `${status.policy} ${status.policyVersion}, tier ${status.tierGrant.tier}`],
        ["Scope", status.scope.join(", ") || "none"],
        ["Credential", status.credentialId],
        ["Issued", status.issuedAt],
        status.revokedAt ? ["Revoked", status.revokedAt] : ["Until", status.validUntil],
        ...(status.anchors ?? []).map(({ namespace, ref }) => ["Anchor", `${namespace} ${ref}`]),
      ]),
    );
  });
}
