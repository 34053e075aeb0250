import { z } from "zod";
import { parseInstant } from "../cel/time.js";
import { count, id, json, name, oneOrMore, operation, scalar, text } from "./values.js";

const heldOut = z.boolean().default(false).describe("Only ever drawn as a held-out probe.");

export const criterion = z.strictObject({
  id,
  prompt: text,
  expects: z.array(text).min(1).describe("Plain sentences that a right answer conveys."),
  rejects: z.array(text).default([]).describe("Plain sentences that a right answer does not claim."),
  heldOut,
});

export const range = z
  .strictObject({ min: z.number(), max: z.number(), step: z.number().positive().default(1) })
  .refine(({ min, max }) => min <= max, "has a min above its max")
  .refine(({ min, max, step }) => Math.max(-min, max) / step < 1e14, "has a step too fine for numbers so large");

const DOMAIN_FORM = "must be a list of values, or a range such as { min: 1, max: 100, step: 1 }";
const orUnknown = <Given>(given: Given | "unknown"): Given | null => (given === "unknown" ? null : given);

/** A list holds the candidate values, so only a value that is not a list or an object may stand alone. */
const paramValues = z.union([z.array(json).min(1), scalar.transform((one) => [one]), range], DOMAIN_FORM);
const signalValues = z.union(
  [z.array(json.transform(orUnknown)).min(1), scalar.nullable().transform((one) => [orUnknown(one)]), range],
  DOMAIN_FORM,
);
export const totalValue = z
  .union([z.number().min(0), z.literal("unknown"), z.null()], "must be a number that is not negative, or unknown")
  .transform(orUnknown<number | null>);
export const timestamp = z
  .string()
  .refine(
    (given) => parseInstant(given) !== undefined,
    "must be a time with its offset, such as 2030-01-31T09:00:00+01:00",
  );

export const resource = z.strictObject({ type: z.string(), properties: z.record(z.string(), json).optional() });

export const scenario = z.strictObject({
  id,
  action: operation,
  prompt: text.describe("Shows each value by its name in braces: {amount}, {order.status}, {tier}, {now}."),
  params: z
    .record(name, paramValues)
    .default({})
    .describe("Values for each parameter. `null` leaves an optional one out."),
  target: oneOrMore(z.string(), "text").optional(),
  resource: oneOrMore(resource, "a type with its properties").optional(),
  tier: oneOrMore(count, "a tier").optional().describe("The tiers that the agent may hold. Default: the highest."),
  signals: z
    .record(name, signalValues)
    .default({})
    .describe("Values for each signal that the action's rules read. `unknown` stands for an unavailable signal."),
  history: z
    .record(name, z.union([oneOrMore(totalValue, "a number"), range], DOMAIN_FORM))
    .optional()
    .describe("Values for each total that the action's rules read."),
  now: oneOrMore(timestamp, "a time").optional().describe("The times at which the action may be asked for."),
  agent: oneOrMore(z.string(), "text").optional(),
  critical: z.boolean().default(false).describe("Answering ALLOW where the rules say DENY blocks the candidate."),
  heldOut,
});
