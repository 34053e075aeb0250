import { realpathSync, statSync } from "node:fs";
import { type Command, Option } from "commander";
import { readKeyFile } from "../../crypto/key-file.js";
import type { OpenUpstream } from "../../enforce/mcp/upstream/upstream.js";
import { ToolGate, type ToolGateOptions } from "../../enforce/tools/tool-gate.js";
import { isLoopback } from "../../net/http.js";
import { durationArgument } from "../duration.js";
import { portNumber } from "../options.js";
import { UsageError, warn } from "../output.js";
import { AGENT_KEY, connectOptions, httpUrl, type RemoteOptions, remote } from "../remote.js";

interface Options extends RemoteOptions, Pick<ToolGateOptions, "reversible" | "prefix" | "root" | "wait"> {
  relyingPartyKey?: string;
  policy?: string;
  delegation?: string;
  upstream?: string;
  listen?: number;
  host: string;
  publicUrl?: string;
}

type OnError = (error: Pick<Error, "message">) => void;

const addToList = (text: string, list: string[] = []): string[] => [...list, ...(text.match(/[^,\s]+/g) ?? [])];

export function register(program: Command): void {
  remote(program.command("proxy"), AGENT_KEY)
    .description(
      "Stands between an MCP client and its server. A tool call reaches the server only when the gate allows the " +
        "agent the operation of that name, with those arguments. A costly call also needs its grant redeemed, which " +
        "only a relying party may do. The log goes to standard error.",
    )
    .usage("[options] (--upstream <url> | -- <command> [args...])")
    .argument("[command...]", "a stdio MCP server, and its arguments")
    .addOption(
      new Option("--relying-party-key <file>", "a relying party's key, to redeem grants and report outcomes").env(
        "ADMISSION_GATE_RELYING_PARTY_KEY",
      ),
    )
    .option(
      "--reversible <tools>",
      "with no such key, the only tools that may run; default: the policy's reversible ones",
      addToList,
    )
    .option("--prefix <text>", "goes before a tool's name to give the operation, such as files.")
    .option("--policy <id>", "needed when the agent holds several")
    .addOption(new Option("--delegation <id>", "the delegation that the agent acts under").conflicts("listen"))
    .option("--root <dir>", "resolve path arguments against this folder, and through symbolic links")
    .option("--wait <duration>", "hold an escalated call this long for a supervisor, such as 5m", durationArgument)
    .option("--upstream <url>", "a Streamable HTTP server; ADMISSION_GATE_UPSTREAM_TOKEN is its bearer token", httpUrl)
    .option(
      "--listen <port>",
      "serve many agents over Streamable HTTP, each with a token; 0 takes a free port",
      portNumber,
    )
    .option("--host <address>", "with --listen, the address to serve on", "127.0.0.1")
    .option("--public-url <url>", "with --listen, the URL that agents use, if it is not this machine's", httpUrl)
    .passThroughOptions()
    .action(async (commandLine: string[], options: Options) => {
      const onError: OnError = ({ message }) =>
        warn(options.json ? JSON.stringify({ message }) : `admission-gate: ${message}`);
      const upstream = await upstreamOf(commandLine, options, onError);
      await (options.listen === undefined ? serveOne : serveMany)(upstream, options, onError);
    });
}

async function serveOne(upstream: OpenUpstream, options: Options, onError: OnError): Promise<void> {
  const { runProxy } = await import("../../enforce/mcp/proxy.js");
  const asker = await connectOptions(options);
  const gate = await toolGateOf(asker, options, onError);
  const caller = { agent: asker.signer.did, policy: options.policy, delegation: options.delegation };
  // Other commands exit at once when their reader goes away. This one has a server to stop, and outcomes to report.
  const readerGone = new Promise((resolve) => process.stdout.removeAllListeners("error").on("error", resolve));
  const interrupted = Promise.race([signalled(), readerGone]);
  process.exitCode = await runProxy({
    gate,
    caller,
    upstream,
    input: process.stdin,
    output: process.stdout,
    interrupted,
  });
}

async function serveMany(upstream: OpenUpstream, options: Options, onError: OnError): Promise<void> {
  const { relyingPartyKey, listen: port = 0, host, publicUrl, policy } = options;
  if (!relyingPartyKey) throw new UsageError("--listen needs --relying-party-key, since it asks for many agents");
  if (!isLoopback(host) && !publicUrl)
    throw new UsageError("--host needs --public-url, the URL that tokens are made for");
  const { listen } = await import("../../enforce/mcp/listener/listener.js");
  const gate = await toolGateOf(await connectOptions({ ...options, key: relyingPartyKey }), options, onError);
  const stopped = signalled();
  const { url, close } = await listen({ gate, upstream, port, host, publicUrl, policy, onError });
  warn(options.json ? JSON.stringify({ message: "listening", url }) : `admission-gate: listening at ${url}`);
  await stopped;
  await close();
}

async function upstreamOf(commandLine: string[], { upstream: url }: Options, onError: OnError): Promise<OpenUpstream> {
  if (commandLine.length > 0 === (url !== undefined))
    throw new UsageError("give either --upstream URL, or -- and the server's command");
  if (url === undefined) return (await import("../../enforce/mcp/upstream/stdio.js")).stdioUpstream(commandLine);
  const token = process.env.ADMISSION_GATE_UPSTREAM_TOKEN?.trim() || undefined;
  const { protocol, hostname } = new URL(url);
  if (token && protocol !== "https:" && !isLoopback(hostname))
    throw new UsageError("--upstream must start with https://, or its token would be sent in the clear");
  return (await import("../../enforce/mcp/upstream/http.js")).httpUpstream({ url, token, onError });
}

async function toolGateOf(asker: ToolGateOptions["asker"], options: Options, onError: OnError): Promise<ToolGate> {
  const { relyingPartyKey, reversible, prefix, root, wait } = options;
  if (root !== undefined && !statSync(root, { throwIfNoEntry: false })?.isDirectory())
    throw new UsageError(`--root ${root} is not a folder`);
  const relyingParty = relyingPartyKey ? await readKeyFile(relyingPartyKey) : undefined;
  return new ToolGate({ asker, relyingParty, reversible, prefix, root: root && realpathSync(root), wait, onError });
}

/** A repeat changes nothing, since the server must still be stopped. */
function signalled(): Promise<unknown> {
  return new Promise((resolve) => {
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, resolve);
  });
}
