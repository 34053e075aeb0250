import type { Command } from "commander";
import { GateError } from "../../client/connection.js";
import { SupervisorClient } from "../../client/supervisor.js";
import { isDid } from "../../crypto/did.js";
import type { AgentView } from "../../views/agent.js";
import type { QueueItem } from "../../views/queue.js";
import { UsageError } from "../output.js";
import { connectOptions, type RemoteOptions, remote, SUPERVISOR_KEY } from "../remote.js";

export class NotFound extends Error {
  readonly code = "notFound";
}

export const supervisorCommand = (program: Command, name: string): Command =>
  remote(program.command(name), SUPERVISOR_KEY);

export async function connect(options: RemoteOptions): Promise<SupervisorClient> {
  return new SupervisorClient(await connectOptions(options));
}

const WHOLE_ID = /^((app|dec)-[0-9a-z]{28}|[0-9a-f]{64})$/;

/** Finds an application, by its own id or its credential's, or an escalation. Nothing is decided on part of an id. */
export async function lookUp(supervisor: SupervisorClient, id: string, kind?: QueueItem["kind"]): Promise<QueueItem> {
  const search = id.trim().toLowerCase();
  const [item] = WHOLE_ID.test(search) ? (await supervisor.list({ state: "all", search })).items : [];
  if (!item)
    throw new NotFound(`nothing under your policies has the id ${id}; see the ids with: admission-gate list --all`);
  if (kind && item.kind !== kind) {
    throw new NotFound(
      `${id} is an ${item.kind}; decide it with: admission-gate ${item.kind === "escalation" ? "review" : "approve, or deny"}`,
    );
  }
  return item;
}

/** A DID as it was pasted, perhaps with spaces around it or with a key's fragment. */
export function agentDid(given: string): string {
  const did = given.trim().replace(/#.*/, "");
  if (isDid(did)) return did;
  throw new UsageError(`${given} is not a DID; an agent's begins with did:key:`);
}

/** Undefined for a key with no record under the supervisor's policies. */
export function findAgent(supervisor: SupervisorClient, did: string): Promise<AgentView | undefined> {
  return supervisor.agent(did).catch((error: unknown) => {
    if (error instanceof GateError && error.status === 404) return undefined;
    throw error;
  });
}
