import { InvalidArgumentError, Option } from "commander";
import { ed25519KeyOf } from "../../crypto/keys.js";

export const gateOption = (description: string): Option =>
  new Option("--gate <did>", description).argParser((text) => {
    if (ed25519KeyOf(text.trim())) return text.trim();
    throw new InvalidArgumentError("A gate's DID is a whole did:key:z6Mk….");
  });

export const sinceOption = (): Option =>
  new Option("--since <file>", "a checkpoint saved earlier, which the ledger must extend");
