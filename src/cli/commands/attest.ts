import { writeFile } from "node:fs/promises";
import { type Command, InvalidArgumentError, Option } from "commander";
import { isDid } from "../../crypto/did.js";
import { readKeyFile } from "../../crypto/key-file.js";
import { ed25519KeyOf } from "../../crypto/keys.js";
import { DAY, timestamp } from "../../crypto/time.js";
import { issueAttestation } from "../../evidence/attestations/issue.js";
import { durationArgument } from "../duration.js";
import { jsonOption } from "../options.js";
import { forShell, type JsonOption, print, UsageError } from "../output.js";

interface AttestOptions extends JsonOption {
  key: string;
  type: string;
  validFor: number;
  out: string;
}

function agentDids(did: string, earlier: string[] = []): string[] {
  if (isDid(did) && (!did.startsWith("did:key:z6M") || ed25519KeyOf(did))) return [...earlier, did];
  throw new InvalidArgumentError("It must be a whole DID, as `keygen` prints it.");
}

export function register(program: Command): void {
  program
    .command("attest")
    .description(
      "Signs an attestation, which a policy's `requires` can ask for. It needs no gate, and cannot be revoked.",
    )
    .argument("<agent...>", "the agent's DID, or those of a whole fleet", agentDids)
    .requiredOption("--key <file>", "the key of the issuer, who vouches for the agent")
    .option("--type <name>", "the type that the policy requires", "OperatorAttestation")
    .addOption(
      new Option("--valid-for <duration>", "how long it lasts").default(30 * DAY, "30d").argParser(durationArgument),
    )
    .option("--out <file>", "a new file to write it to", "attestation.json")
    .addOption(jsonOption())
    .action(async (agents: string[], options: AttestOptions) => {
      const { type, out: file } = options;
      const signer = await readKeyFile(options.key);
      const validFrom = Date.now();
      const validUntil = validFrom + options.validFor;
      const attestation = await issueAttestation({ type, agents, validFrom, validUntil }, signer);
      await writeFile(file, `${JSON.stringify(attestation, null, 2)}\n`, { flag: "wx" }).catch((error) => {
        throw error.code === "EEXIST" ? new UsageError(`${file} exists. Name another file with --out.`) : error;
      });
      print(options, { file, type, issuer: signer.did, agents, validUntil: timestamp(validUntil) }, () => [
        `Wrote ${file}: ${type} by ${signer.did}, valid until ${timestamp(validUntil)}.`,
        `The agent adds it when it applies: admission-gate apply --statement "..." --credential ${forShell(file)}`,
      ]);
    });
}
