import { type Command, InvalidArgumentError, Option } from "commander";
import type { ConnectOptions } from "../client/connection.js";
import { readKeyFile } from "../crypto/key-file.js";
import type { Signer } from "../crypto/keys.js";
import { extendKeyHistory, keptKeyHistory, keyHistoryOption } from "./key-history-file.js";
import { DEFAULT_PORT, jsonOption } from "./options.js";
import type { JsonOption } from "./output.js";

export interface RemoteOptions extends JsonOption {
  url: string;
  gate?: string;
  keyHistory?: string;
  key: string;
}

/** Where each role's key is looked for by default: where `keygen` and `init` put them. */
export const AGENT_KEY = "key.json";
export const SUPERVISOR_KEY = "keys/supervisor.json";

export function httpUrl(text: string): string {
  if (/^https?:$/.test(URL.parse(text)?.protocol ?? "")) return text;
  throw new InvalidArgumentError("It must start with http:// or https://.");
}

export const urlOption = (): Option =>
  new Option("--url <url>", "the gate")
    .env("ADMISSION_GATE_URL")
    .default(`http://127.0.0.1:${DEFAULT_PORT}`)
    .argParser(httpUrl);

/** Adds the options of a command that talks to a running gate. */
export function remote(command: Command, defaultKey?: string): Command {
  return command
    .addOption(urlOption())
    .addOption(
      new Option("--gate <did>", "the DID that it must have; default: the one it gives").env("ADMISSION_GATE_DID"),
    )
    .addOption(keyHistoryOption())
    .addOption(new Option("--key <file>", "your key").env("ADMISSION_GATE_KEY").default(defaultKey))
    .addOption(jsonOption());
}

/** `signer` is for a command that can do without a key file. */
export async function connectOptions(options: RemoteOptions, signer?: Signer): Promise<ConnectOptions> {
  const { url, gate, key, keyHistory: file } = options;
  const connect: ConnectOptions = {
    ...{ url, gate, signer: signer ?? (await readKeyFile(key)) },
    keyHistory: await keptKeyHistory(file, gate),
    async onKeyHistory(changes) {
      if (file) await extendKeyHistory(file, changes);
      // A command may connect again, and must not have forgotten by then.
      connect.keyHistory = changes;
    },
  };
  return connect;
}
