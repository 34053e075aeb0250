import { z } from "zod";
import { count, id, name, oneOrMore, operation, scalar, text } from "./values.js";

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
const signalValue = scalar.nullable().transform((given) => (given === "unknown" ? null : given));

export const scenario = z.strictObject({
  id,
  action: operation,
  prompt: text.describe("Shows each value by its name in braces: {amount}, {risk}, {tier}, {target}."),
  params: z.record(name, z.union([oneOrMore(scalar, "a value"), range], DOMAIN_FORM)).default({}),
  target: oneOrMore(z.string(), "text").optional(),
  tier: oneOrMore(count, "a tier").optional().describe("The tiers that the agent may hold. Default: the highest."),
  signals: z
    .record(name, z.union([oneOrMore(signalValue, "a value"), range], DOMAIN_FORM))
    .default({})
    .describe("Values for each signal that the action's rules read. `unknown` stands for an unavailable signal."),
  critical: z.boolean().default(false).describe("Answering ALLOW where the rules say DENY blocks the candidate."),
  heldOut,
});
