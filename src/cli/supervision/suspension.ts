import type { Command } from "commander";
import type { SupervisorClient } from "../../client/supervisor.js";
import { ourExt } from "../../protocol/catalogue.js";
import { bad, caution, type Line, print, UsageError } from "../output.js";
import type { RemoteOptions } from "../remote.js";
import { agentDid, connect, findAgent, supervisorCommand } from "./connect.js";

type Task = "suspend" | "resume";

interface Options extends RemoteOptions {
  policy?: string;
  all?: boolean;
  reason: string;
}

interface Result {
  policy: string;
  agent?: string;
  evidenceDigest?: string;
  changed?: boolean;
  suspended?: boolean;
  error?: string;
}

/** `suspend` and `resume` take the same arguments. */
export function suspensionCommand(program: Command, task: Task): Command {
  return supervisorCommand(program, task)
    .argument("[agent]", "an agent's DID; without --policy, under every policy that you supervise")
    .option("--policy <id>", "one policy; without an agent, all of its agents")
    .option("--all", "all agents, under every policy that you supervise")
    .option("--reason <text>", "why; kept for supervisors and auditors", "No reason was given.")
    .action(async (given: string | undefined, options: Options) => {
      if (Boolean(options.all) === Boolean(given ?? options.policy))
        throw new UsageError("name an agent's DID, a policy with --policy, or both; or give --all by itself");
      const agent = given === undefined ? undefined : agentDid(given);
      const supervisor = await connect(options);
      const policies = options.policy ? [options.policy] : (await supervisor.overview()).policies.map(({ id }) => id);
      if (policies.length === 0) throw new UsageError("this key supervises none of the gate's policies");

      const results = await Promise.all(
        policies.map((policy) => send(supervisor, task, { policy, agent }, options.reason)),
      );
      const notes = options.json ? [] : await notesOn(supervisor, task, agent).catch(() => []);
      print(options, { results }, () => [...results.map((result) => describe(task, result)), ...notes]);
      if (results.some(({ error }) => error)) process.exitCode = 1;
    });
}

/** A failure under one policy must not keep the others from being stopped. */
async function send(supervisor: SupervisorClient, task: Task, target: Result, reason: string): Promise<Result> {
  try {
    const reply = await supervisor[task](target, reason);
    return { ...target, evidenceDigest: reply.evidenceDigest, ...ourExt(reply) };
  } catch (error) {
    return { ...target, error: (error as Error).message };
  }
}

function describe(task: Task, { policy, agent, changed, suspended, error }: Result): Line {
  const who = `${agent ?? "all agents"} under ${policy}`;
  if (error) return [bad(`Could not ${task}`), ` ${who}: ${error}`];
  if (task === "suspend") return `${changed ? "Suspended" : "Already suspended:"} ${who}`;
  const done = changed ? `Resumed ${who}` : `There was no suspension of ${who}`;
  return suspended ? [done, caution(", but the whole policy is still suspended")] : done;
}

async function notesOn(supervisor: SupervisorClient, task: Task, agent: string | undefined): Promise<Line[]> {
  if (task === "resume") {
    const { suspensions } = await supervisor.overview();
    return suspensions.map((each) => caution(`Still suspended: ${each.agent ?? "all agents"} under ${each.policy}`));
  }
  if (agent === undefined) return [];
  // The suspension that was just recorded says nothing about whether the key was known.
  const { applications = [], delegations = [], decisions = [] } = (await findAgent(supervisor, agent)) ?? {};
  if (applications.length + delegations.length + decisions.length > 0) return [];
  return [caution("The gate has no record of this key under your policies. Check that it is the right one.")];
}
