import { readFileSync } from "node:fs";
import { Command, CommanderError } from "commander";
import { reportFailure } from "./output.js";
import { COMMANDS_BY_ROLE } from "./roles.js";

const { description, version } = JSON.parse(readFileSync(new URL("../../package.json", import.meta.url), "utf8"));

/** Runs one command line, given without the program's name. The exit status is left in `process.exitCode`. */
export async function run(args: string[]): Promise<void> {
  try {
    const program = await programFor(args);
    await program.parseAsync(args, { from: "user" });
  } catch (error) {
    const json = args.includes("--json");
    process.exitCode = error instanceof CommanderError ? error.exitCode && 2 : reportFailure(error, { json });
  }
}

/** Loads only the command that `args` name, to start quickly. The others are listed for help and suggestions. */
export async function programFor(args: string[]): Promise<Command> {
  const program = new Command("admission-gate").description(description).version(version);
  program.exitOverride().enablePositionalOptions().showHelpAfterError("(add --help for usage)");
  const roles = Object.entries(COMMANDS_BY_ROLE);
  const called = args.find((arg) => roles.some(([, commands]) => Object.hasOwn(commands, arg)));
  for (const [role, commands] of roles) {
    for (const [name, summary] of Object.entries(commands)) {
      const command = name === called ? await load(program, name) : program.command(name);
      command.summary(summary).helpGroup(`${role}:`);
    }
  }
  return program.commandsGroup("Help:").helpCommand(true);
}

async function load(program: Command, name: string): Promise<Command> {
  const file = new URL(`commands/${name}.js`, import.meta.url);
  const { register }: { register(program: Command): void } = await import(file.href);
  register(program);
  return program.commands.at(-1) as Command;
}
