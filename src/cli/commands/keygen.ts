import type { Command } from "commander";
import { createKeyFile } from "../../crypto/key-file.js";
import { type JsonOption, print, warn } from "../output.js";

export function register(program: Command): void {
  program
    .command("keygen")
    .description("Makes an Ed25519 key for an agent, a supervisor or a relying party, and prints its DID.")
    .argument("[file]", "where to write the key", "key.json")
    .option("--json", "print JSON")
    .action(async (file: string, options: JsonOption) => {
      const { did } = await createKeyFile(file);
      if (!options.json) warn(`Wrote ${file}. Keep it secret; share only its DID.`);
      print(options, { did, file }, () => [did]);
    });
}
