import { once } from "node:events";
import type { Command } from "commander";
import { pino } from "pino";
import { startGate } from "../../server/start.js";
import { type HomeOption, homeOption, jsonOption, portOption } from "../options.js";
import { print } from "../output.js";

interface Options extends HomeOption {
  port: number;
  host: string;
}

export function register(program: Command): void {
  program
    .command("serve")
    .summary("serve the gate")
    .description("Serves the gate in a home folder. The log goes to standard error, as JSON Lines.")
    .addOption(homeOption())
    .addOption(portOption())
    .option("--host <address>", "the address to serve on", "127.0.0.1")
    .addOption(jsonOption())
    .action(async (options: Options) => {
      const { gate, url, close } = await startGate({ ...options, log: pino(pino.destination(2)) });
      print(options, { url, did: gate.did }, () => [`Serving ${gate.did} at ${url}`]);
      await Promise.race([once(process, "SIGINT"), once(process, "SIGTERM")]);
      await close();
    });
}
