import { z } from "zod";

// The kinds of value that several parts of gate.yaml take.

/** A key with nothing after it, as when every item is commented out, is an empty list. */
export const listOf = <Item extends z.ZodType>(item: Item) =>
  z
    .array(item)
    .nullish()
    .transform((items) => items ?? []);

export const httpUrl = z.url({ protocol: /^https?$/, error: "must be an http or https URL", abort: true });

/** Names the environment variable that holds a secret, so that the file holds none. */
export const variableFor = (secret: string) =>
  z
    .string()
    .trim()
    .regex(/^(?!whsec_)[A-Za-z_]\w*$/, `must be the name of an environment variable, not the ${secret}`);

export function unique<Item>(key: keyof Item & string): (items: Item[], context: z.RefinementCtx) => void {
  return (items, context) => {
    const index = items.findIndex((item, i) => items.slice(0, i).some((earlier) => earlier[key] === item[key]));
    if (index >= 0) context.addIssue({ code: "custom", path: [index, key], message: "is listed twice" });
  };
}
