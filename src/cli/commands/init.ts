import type { Command } from "commander";
import { createHome } from "../new-home.js";
import { type HomeOption, homeOption, jsonOption } from "../options.js";
import { print, table } from "../output.js";

export function register(program: Command): void {
  program
    .command("init")
    .description("Sets up a home folder with settings, an example policy and a first supervisor's key.")
    .addOption(homeOption())
    .addOption(jsonOption())
    .action(async (options: HomeOption) => {
      const made = await createHome(options.home);
      print(options, made, () => [
        ...table([
          ["Settings", made.settings],
          ["Policies", made.policies],
          ["Supervisor", `${made.supervisorKey}  ${made.supervisor}`],
        ]),
        "",
        `Next: admission-gate serve --home ${options.home}`,
      ]);
    });
}
