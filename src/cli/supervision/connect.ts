import type { Command } from "commander";
import { SupervisorClient } from "../../client/supervisor.js";
import type { QueueItem } from "../../views/queue.js";
import { connectOptions, type RemoteOptions, remote, SUPERVISOR_KEY } from "../remote.js";

class NotFound extends Error {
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
