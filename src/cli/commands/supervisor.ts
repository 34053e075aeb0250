import { existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import type { Command } from "commander";
import type { Party } from "../../gate/settings.js";
import { HomeError, pathsOf, readPolicies, readSettings } from "../../server/home.js";
import { SETTLE } from "../../server/reload.js";
import { addSupervisor, removeSupervisor } from "../../server/supervisor-list.js";
import { type HomeOption, homeOption, jsonOption } from "../options.js";
import { faint, type Line, print, table, UsageError } from "../output.js";

interface AddOptions extends HomeOption {
  name?: string;
  policy?: string[];
}

export function register(program: Command): void {
  const supervisor = program
    .command("supervisor")
    .description("Edits the supervisors in gate.yaml, keeping its comments. A running gate follows at once.");
  const subcommand = (name: string, description: string): Command =>
    supervisor
      .command(name)
      .description(description)
      .addOption(homeOption())
      .addOption(jsonOption())
      .hook("preAction", (command) => requireHome(command.opts<HomeOption>().home));

  subcommand("add", "add a supervisor, or change one's name or policies")
    .argument("<did>", "their key, as the console or keygen shows it")
    .option("--name <name>", "what other supervisors see")
    .option("--policy <id...>", "the policies that they supervise; default: all")
    .action(async (text: string, options: AddOptions) => {
      const { home, name, policy: policies } = options;
      const did = text.trim();
      if (policies) await requirePolicies(home, policies);
      const supervisors = await addSupervisor(home, { did, name, policies });
      await gateHasFollowed();
      print(options, { supervisors }, () => [`${did} is a supervisor.`, ...describe(supervisors)]);
    });

  subcommand("remove", "remove a supervisor; their sessions end with it")
    .argument("<did>", "their key")
    .action(async (did: string, options: HomeOption) => {
      const supervisors = await removeSupervisor(options.home, did.trim());
      await gateHasFollowed();
      print(options, { supervisors }, () => [`Removed ${did}.`, ...describe(supervisors)]);
    });

  subcommand("list", "list the supervisors").action(async (options: HomeOption) => {
    const { supervisors } = await readSettings(options.home);
    print(options, { supervisors }, () => describe(supervisors));
  });
}

/** Waits until a running gate has reloaded, so that a script's next command sees the change. */
const gateHasFollowed = (): Promise<void> => sleep(3 * SETTLE);

/** Otherwise, run in the wrong folder, it would write a gate.yaml that no gate reads. */
function requireHome(home: string): void {
  const { settings, policies } = pathsOf(home);
  if (!existsSync(settings) && !existsSync(policies))
    throw new HomeError(`${home} is not a gate's home; name one with --home`);
}

async function requirePolicies(home: string, wanted: string[]): Promise<void> {
  const ids = new Set((await readPolicies(home)).map(({ policy }) => policy.id));
  const unknown = wanted.find((id) => !ids.has(id));
  if (unknown !== undefined) throw new UsageError(`no policy has the id ${unknown}; there is: ${[...ids].join(", ")}`);
}

function describe(supervisors: Party[]): Line[] {
  if (supervisors.length === 0) return ["There are no supervisors, so nothing can be approved."];
  const rows = supervisors.map(({ did, name, policies }) => [did, name ?? "", policies?.join(", ") ?? "all"]);
  return table([["DID", "NAME", "POLICIES"].map(faint), ...rows]);
}
