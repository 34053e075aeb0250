import { once } from "node:events";
import { type Command, Option } from "commander";
import { readKeyFile } from "../../crypto/key-file.js";
import { runProxy } from "../../enforce/mcp/proxy.js";
import { ToolGate } from "../../enforce/mcp/tool-gate.js";
import { warn } from "../output.js";
import { AGENT_KEY, connectOptions, type RemoteOptions, remote } from "../remote.js";

interface Options extends RemoteOptions {
  relyingPartyKey?: string;
  reversible?: string[];
  prefix?: string;
  policy?: string;
  delegation?: string;
}

const addToList = (text: string, list: string[] = []): string[] => [...list, ...(text.match(/[^,\s]+/g) ?? [])];

export function register(program: Command): void {
  remote(program.command("proxy"), AGENT_KEY)
    .description(
      "Starts an MCP server and relays its messages. A tool call reaches it only when the gate allows the agent " +
        "the operation of that name, with those arguments. A costly call also needs its grant redeemed, which only " +
        "a relying party may do. The log goes to standard error.",
    )
    .usage("[options] -- <command> [args...]")
    .argument("<command>", "the MCP server")
    .argument("[args...]", "its arguments")
    .addOption(
      new Option("--relying-party-key <file>", "a relying party's key, to redeem grants and report outcomes").env(
        "ADMISSION_GATE_RELYING_PARTY_KEY",
      ),
    )
    .option("--reversible <tools>", "with no such key, the only tools that may run, such as read_*,search", addToList)
    .option("--prefix <text>", "goes before a tool's name to give the operation, such as files.")
    .option("--policy <id>", "needed when the agent holds several")
    .option("--delegation <id>", "the delegation that the agent acts under")
    .passThroughOptions()
    .action(proxy);
}

async function proxy(command: string, args: string[], options: Options): Promise<void> {
  const { relyingPartyKey, reversible = [], prefix = "", policy, delegation } = options;
  const log = (message: string): void =>
    warn(options.json ? JSON.stringify({ message }) : `admission-gate: ${message}`);
  const gate = new ToolGate({
    ...{ reversible, prefix, policy, delegation },
    agent: await connectOptions(options),
    relyingParty: relyingPartyKey ? await readKeyFile(relyingPartyKey) : undefined,
    onError: ({ message }) => log(message),
  });
  if (!relyingPartyKey && reversible.length === 0) log("no tool can run without --relying-party-key or --reversible");

  // Other commands exit at once when their reader goes away. This one has a server to stop, and outcomes to report.
  const readerGone = new Promise((resolve) => process.stdout.removeAllListeners("error").on("error", resolve));
  const interrupted = Promise.race([once(process, "SIGINT"), once(process, "SIGTERM"), readerGone]);
  process.exitCode = await runProxy({ command, args, gate, input: process.stdin, output: process.stdout, interrupted });
}
