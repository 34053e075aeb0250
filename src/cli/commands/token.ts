import { type Command, Option } from "commander";
import { readKeyFile } from "../../crypto/key-file.js";
import { HOUR, timestamp } from "../../crypto/time.js";
import { MAX_TOKEN_LIFETIME, signToken } from "../../enforce/mcp/listener/token.js";
import { durationArgument } from "../duration.js";
import { jsonOption } from "../options.js";
import { type JsonOption, print, UsageError } from "../output.js";
import { AGENT_KEY, httpUrl } from "../remote.js";

interface Options extends JsonOption {
  key: string;
  lifetime: number;
  policy?: string;
  delegation?: string;
}

export function register(program: Command): void {
  program
    .command("token")
    .description("Signs a bearer token for one `proxy --listen`. Whoever holds it calls that proxy's tools as you.")
    .argument("<url>", "the listener's URL, such as http://127.0.0.1:8090/mcp", httpUrl)
    .addOption(new Option("--key <file>", "your key").env("ADMISSION_GATE_KEY").default(AGENT_KEY))
    .addOption(new Option("--lifetime <duration>", "at most 24h").default(8 * HOUR, "8h").argParser(durationArgument))
    .option("--policy <id>", "needed when you hold several")
    .option("--delegation <id>", "the delegation that you act under")
    .addOption(jsonOption())
    .action(async (audience: string, options: Options) => {
      const { key, lifetime, policy, delegation } = options;
      if (lifetime > MAX_TOKEN_LIFETIME) throw new UsageError("--lifetime may be 24h at most");
      const now = Date.now();
      const expiresAt = now + lifetime;
      const token = await signToken({ audience, expiresAt, policy, delegation }, await readKeyFile(key), now);
      print(options, { token, expiresAt: timestamp(expiresAt) }, () => [token]);
    });
}
