import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { Argument, type Command, InvalidArgumentError, Option } from "commander";
import { Connection } from "../../client/connection.js";
import { digest } from "../../crypto/digest.js";
import { readKeyFile } from "../../crypto/key-file.js";
import { formatDuration, HOUR, SECOND } from "../../crypto/time.js";
import { ClaudeCodeHook } from "../../enforce/hook/claude-code.js";
import { readEvent } from "../../enforce/hook/events.js";
import { settingsFor } from "../../enforce/hook/settings.js";
import { durationArgument } from "../duration.js";
import { printJson, warn } from "../output.js";
import { AGENT_KEY, connectOptions, type RemoteOptions, remote } from "../remote.js";

interface Options extends RemoteOptions {
  relyingPartyKey: string;
  prefix?: string;
  policy?: string;
  delegation?: string;
  state?: string;
  timeout: number;
  printSettings?: boolean;
}

function timeoutArgument(text: string): number {
  const timeout = durationArgument(text);
  if (timeout < SECOND || timeout > HOUR) throw new InvalidArgumentError("It must be from 1s to 1h.");
  return timeout;
}

export function register(program: Command): void {
  remote(program.command("hook"), AGENT_KEY)
    .description(
      "Reads one hook event on standard input. Before a tool call it asks the gate, and blocks the call unless it " +
        "is allowed. Afterwards it reports how the call ended. Any failure of its own exits 2, which also blocks.",
    )
    .addArgument(new Argument("<agent>", "the coding agent").choices(["claude-code"]))
    .addOption(
      new Option("--relying-party-key <file>", "a relying party's key, to redeem grants and report outcomes")
        .env("ADMISSION_GATE_RELYING_PARTY_KEY")
        .makeOptionMandatory(),
    )
    .option("--prefix <text>", "goes before a tool's name to give the operation, such as code.")
    .option("--policy <id>", "needed when the agent holds several")
    .option("--delegation <id>", "the delegation that the agent acts under")
    .option("--state <dir>", "where calls are noted until they are reported; default: ~/.local/state/admission-gate")
    .addOption(
      new Option("--timeout <duration>", "block the call if there is no decision by then")
        .argParser(timeoutArgument)
        .default(20 * SECOND, "20s"),
    )
    .option("--print-settings", "print the settings that make Claude Code run this command, and do nothing else")
    .action((_agent, options: Options) => (options.printSettings ? printSettings(options) : hook(options)));
}

async function hook(options: Options): Promise<void> {
  const { prefix, policy, delegation, timeout } = options;
  setTimeout(() => {
    warn(`admission-gate: the hook did not finish within ${formatDuration(timeout)}. Try later.`);
    process.exit(2);
  }, timeout).unref();

  const event = await readEvent(process.stdin);
  if (!event) return;
  const stateFolder =
    options.state ?? join(process.env.XDG_STATE_HOME || join(homedir(), ".local/state"), "admission-gate");
  // Each call is a process of its own, which would otherwise believe a retired key again.
  const keyHistory = options.keyHistory ?? (options.gate && join(stateFolder, `${digest(options.gate)}.keys`));
  const output = await new ClaudeCodeHook({
    ...{ prefix, policy, delegation, stateFolder },
    agent: await connectOptions({ ...options, keyHistory }),
    relyingParty: await readKeyFile(options.relyingPartyKey),
    waitLimit: timeout / 2,
    onError: ({ message }) => warn(`admission-gate: ${message}`),
  }).handle(event);
  if (output) printJson(output);
}

/** Hooks run in any folder and with any PATH, so every path is made absolute. The gate's DID is pinned. */
async function printSettings(options: Options): Promise<void> {
  const { url, key, relyingPartyKey, prefix, policy, delegation, state, timeout } = options;
  await readKeyFile(relyingPartyKey);
  const flags = {
    url,
    gate: await new Connection(await connectOptions(options)).gateDid(),
    "key-history": options.keyHistory && resolve(options.keyHistory),
    key: resolve(key),
    "relying-party-key": resolve(relyingPartyKey),
    ...{ prefix, policy, delegation },
    state: state && resolve(state),
    timeout: `${timeout / SECOND}s`,
  };
  const program = [process.execPath, fileURLToPath(new URL("../main.js", import.meta.url)), "hook", "claude-code"];
  const given = Object.entries(flags).flatMap(([name, value]) => (value ? [`--${name}`, value] : []));
  process.stdout.write(`${JSON.stringify(settingsFor([...program, ...given], timeout), null, 2)}\n`);
}
