#!/usr/bin/env node
import { readdirSync, readFileSync } from "node:fs";
import { Command, CommanderError } from "commander";
import { reportFailure } from "./output.js";

const COMMANDS = new URL("commands/", import.meta.url);
const { description, version } = JSON.parse(readFileSync(new URL("../../package.json", import.meta.url), "utf8"));

/** Each file in commands/ registers the command of its name. Only the one asked for is loaded, to start quickly. */
async function loadCommands(program: Command, wanted: string | undefined): Promise<void> {
  const files = readdirSync(COMMANDS).filter((file) => file.endsWith(".js"));
  for (const file of files.includes(`${wanted}.js`) ? [`${wanted}.js`] : files) {
    const { register }: { register(program: Command): void } = await import(new URL(file, COMMANDS).href);
    register(program);
  }
}

// A reader such as `head` may close the pipe early.
process.stdout.on("error", (error: NodeJS.ErrnoException) => process.exit(error.code === "EPIPE" ? 0 : 1));

try {
  const program = new Command("admission-gate").description(description).version(version);
  program.exitOverride().enablePositionalOptions().showHelpAfterError("(add --help for usage)");
  await loadCommands(program, process.argv[2]);
  await program.parseAsync();
} catch (error) {
  process.exitCode = error instanceof CommanderError ? error.exitCode && 2 : reportFailure(error);
}
