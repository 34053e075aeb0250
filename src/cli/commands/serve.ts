import type { Command } from "commander";
import { type HomeOption, homeOption, jsonOption, portOption } from "../options.js";
import { print } from "../output.js";
import { serveUntilStopped } from "../serving.js";

interface Options extends HomeOption {
  port: number;
  host: string;
  newLedger?: boolean;
}

export function register(program: Command): void {
  program
    .command("serve")
    .summary("serve the gate")
    .description(
      "Serves the gate in a home folder. The log goes to standard error, as JSON Lines; LOG_LEVEL sets how much. " +
        "SIGHUP reloads the settings and policies. SIGTERM finishes the requests in flight, then stops.",
    )
    .addOption(homeOption())
    .addOption(portOption())
    .option("--host <address>", "the address to serve on", "127.0.0.1")
    .option("--new-ledger", "begin a second history under a key whose ledger is lost; monitors will report a fork")
    .addOption(jsonOption())
    .action((options: Options) =>
      serveUntilStopped(options, ({ gate: { did }, url }) =>
        print(options, { url, did }, () => [`Serving ${did} at ${url}`]),
      ),
    );
}
