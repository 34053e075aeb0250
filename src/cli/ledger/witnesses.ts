import { InvalidArgumentError, Option } from "commander";
import { parseWitnessKey } from "../../crypto/cosignature.js";
import { formatDuration } from "../../crypto/time.js";
import type { Cosignature } from "../../evidence/witnessed.js";

export const witnessOption = (what: string): Option =>
  new Option(
    "--witness <key>",
    `the verifier key of a witness that must have co-signed ${what}; may be repeated`,
  ).argParser((text, earlier: string[] | undefined) => {
    try {
      parseWitnessKey(text.trim());
    } catch (error) {
      throw new InvalidArgumentError(`It ${(error as Error).message}.`);
    }
    return [...new Set([...(earlier ?? []), text.trim()])];
  });

export const describeCosignature = ({ witness, age }: Cosignature): string => `${witness}, ${formatDuration(age)} ago`;
