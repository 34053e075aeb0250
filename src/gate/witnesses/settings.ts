import { z } from "zod";
import { parseWitnessKey } from "../../crypto/cosignature.js";
import { httpUrl, listOf, unique } from "../setting-types.js";

const MAX_WITNESSES = 32;

const url = httpUrl
  .refine((text) => !/[?#]|\/\/[^/]*@/.test(text), "must have no query, fragment or password")
  .transform((text) => new URL(text).href.replace(/(\/add-checkpoint)?\/*$/, ""));

const key = z
  .string()
  .trim()
  .superRefine((text, context) => {
    try {
      parseWitnessKey(text);
    } catch (error) {
      context.addIssue({ code: "custom", message: (error as Error).message });
    }
  });

/** `witnesses` in gate.yaml. */
export const witnessesSettings = listOf(z.strictObject({ url, key }))
  .superRefine(unique("key"))
  .refine((list) => list.length <= MAX_WITNESSES, `may list at most ${MAX_WITNESSES}`);

export type Witness = z.output<typeof witnessesSettings>[number];

/** What the outbox, the log and a fault call a witness: its key's name and id. */
export const nameOf = ({ key }: Witness): string => key.split("+", 2).join("+");
