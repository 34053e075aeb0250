import { existsSync } from "node:fs";
import { readFile, writeFile } from "node:fs/promises";
import { type Command, InvalidArgumentError } from "commander";
import { RelyingPartyClient } from "../../client/relying-party.js";
import { isDid } from "../../crypto/did.js";
import { signerFromSeed } from "../../crypto/sodium.js";
import { readBundle } from "../../evidence/bundle.js";
import { print, UsageError } from "../output.js";
import { AGENT_KEY, connectOptions, type RemoteOptions, remote } from "../remote.js";

interface EvidenceOptions extends RemoteOptions {
  policy?: string;
  out: string;
}

function credentialOrAgent(text: string): string {
  if (/^[0-9a-f]{64}$/i.test(text)) return text.toLowerCase();
  if (isDid(text)) return text;
  throw new InvalidArgumentError("It must be a credential's id (64 hex digits) or an agent's DID.");
}

export function register(program: Command): void {
  remote(program.command("evidence"), AGENT_KEY)
    .description(
      "Fetches the evidence bundle for `verify`. A key is needed only if the gate restricts who reads status.",
    )
    .argument("<credential-or-agent>", "a credential's id, or an agent's DID for its newest", credentialOrAgent)
    .option("--policy <id>", "with an agent's DID: its newest credential under this policy")
    .option("--out <file>", "where to write it; only an earlier bundle is replaced", "bundle.json")
    .action(async (wanted: string, options: EvidenceOptions) => {
      const { policy, out: file } = options;
      await refuseToOverwrite(file);
      const client = await connect(options);
      const { credentialId } = isDid(wanted)
        ? await client.status({ agent: wanted, policy })
        : { credentialId: wanted };
      await writeFile(file, `${JSON.stringify(await client.evidence(credentialId), null, 2)}\n`);
      print(options, { file, credentialId }, () => [
        `Wrote ${file}. Check it against the gate that you trust:`,
        `  admission-gate verify ${file} --gate DID`,
      ]);
    });
}

async function connect(options: RemoteOptions): Promise<RelyingPartyClient> {
  const hasNoKey = options.key === AGENT_KEY && !existsSync(AGENT_KEY);
  return new RelyingPartyClient(await connectOptions(options, hasNoKey ? signerFromSeed() : undefined));
}

/** A mistyped --out must not overwrite a key. */
async function refuseToOverwrite(file: string): Promise<void> {
  if (!existsSync(file)) return;
  try {
    readBundle(await readFile(file));
  } catch {
    throw new UsageError(`${file} exists, and is not a bundle. Name another file with --out.`);
  }
}
