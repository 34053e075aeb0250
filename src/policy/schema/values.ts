import { z } from "zod";
import { durationSchema } from "../../crypto/duration.js";

export const text = z.string().trim().min(1);
export const id = z
  .string()
  .regex(
    /^[A-Za-z0-9][\w.-]{0,63}$/,
    'must be up to 64 letters, digits, ".", "_" or "-", starting with a letter or digit',
  );
export const name = z
  .string()
  .regex(/^[A-Za-z][\w-]{0,63}$/, 'must be up to 64 letters, digits, "_" or "-", starting with a letter');
export const operation = z.string().regex(/^[^\s*]+$/, 'must name one operation, with no spaces and no "*"');
export const pattern = z
  .string()
  .regex(/^([^\s*]+\*?|\*)$/, 'must be an operation, or the start of one followed by "*"');
export const duration = durationSchema();
export const count = z.int().min(0);
export const scalar = z.union([z.string(), z.number(), z.boolean()], "must be text, a number, true or false");
export const json = z.json().meta({ id: "json" });

/** An upper-case keyword, which may be typed in any case. */
export function anyCase<Keyword extends string>(keywords: z.ZodType<Keyword>): z.ZodType<Keyword> {
  return z.preprocess((value) => (typeof value === "string" ? value.toUpperCase() : value), keywords);
}

/** Always a list in the program; in the file, a list of one may lose its brackets. */
export function oneOrMore<Item>(item: z.ZodType<Item>, form: string): z.ZodType<Item[]> {
  return z.union([z.array(item).min(1), item.transform((one) => [one])], `must be ${form}, or a list of them`);
}

export type Json = z.output<typeof json>;
