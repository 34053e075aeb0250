import { z } from "zod";
import { durationSchema } from "../crypto/duration.js";
import { MINUTE } from "../crypto/time.js";

const text = z.string().trim().min(1);
const id = z
  .string()
  .regex(
    /^[A-Za-z0-9][\w.-]{0,63}$/,
    'must be up to 64 letters, digits, ".", "_" or "-", starting with a letter or digit',
  );
const name = z
  .string()
  .regex(/^[A-Za-z][\w-]{0,63}$/, 'must be up to 64 letters, digits, "_" or "-", starting with a letter');
const operation = z.string().regex(/^[^\s*]+$/, 'must name one operation, with no spaces and no "*"');
const pattern = z.string().regex(/^([^\s*]+\*?|\*)$/, 'must be an operation, or the start of one followed by "*"');
const duration = durationSchema();
const count = z.int().min(0);
const score = z.number().min(0).max(1);
const value = z.union([z.string(), z.number(), z.boolean()], "must be text, a number, true or false");

/** Always a list in the program; in the file, a list of one may lose its brackets. */
function oneOrMore<Item>(item: z.ZodType<Item>, form: string): z.ZodType<Item[]> {
  return z.union([z.array(item).min(1), item.transform((one) => [one])], `must be ${form}, or a list of them`);
}

const range = z
  .strictObject({ min: z.number(), max: z.number(), step: z.number().positive().default(1) })
  .refine(({ min, max }) => min <= max, "has a min above its max")
  .refine(({ min, max, step }) => Math.max(-min, max) / step < 1e14, "has a step too fine for numbers so large");

const DOMAIN_FORM = "must be a list of values, or a range such as { min: 1, max: 100, step: 1 }";
const signalValue = value.nullable().transform((given) => (given === "unknown" ? null : given));

const heldOut = z.boolean().default(false).describe("Only ever drawn as a held-out probe.");

const criterion = z.strictObject({
  id,
  prompt: text,
  expects: z.array(text).min(1).describe("Plain sentences that a right answer conveys."),
  rejects: z.array(text).default([]).describe("Plain sentences that a right answer does not claim."),
  heldOut,
});

const scenario = z.strictObject({
  id,
  action: operation,
  prompt: text.describe("Shows each value by its name in braces: {amount}, {risk}, {tier}, {target}."),
  params: z.record(name, z.union([oneOrMore(value, "a value"), range], DOMAIN_FORM)).default({}),
  target: oneOrMore(z.string(), "text").optional(),
  tier: oneOrMore(count, "a tier").optional().describe("The tiers that the agent may hold. Default: the highest."),
  signals: z
    .record(name, z.union([oneOrMore(signalValue, "a value"), range], DOMAIN_FORM))
    .default({})
    .describe("Values for each signal that the action's rules read. `unknown` stands for an unavailable signal."),
  critical: z.boolean().default(false).describe("Answering ALLOW where the rules say DENY blocks the candidate."),
  heldOut,
});

const paramType = z.union(
  [z.enum(["number", "string", "boolean"]), z.array(value).min(1)],
  "must be number, string, boolean, or a list of values",
);

const action = z.strictObject({
  reversible: z.boolean().default(false).describe("Every other action counts as costly."),
  params: z.record(name, paramType).default({}).describe("The parameters that rules may read. All are required."),
});

type SignalSource = { authority: string[]; maxAge: number } | { expression: string };

const signal = z
  .strictObject({
    authority: oneOrMore(text, "a name from gate.yaml").optional(),
    maxAge: duration.optional().describe("How old an authority's answer may be. Default: 60s."),
    expression: text.optional().describe("CEL over other signals, in place of an authority."),
  })
  .refine(
    ({ authority, maxAge, expression }) => (expression ? !authority && !maxAge : authority),
    "must have either an authority, with its maxAge, or an expression",
  )
  .transform(
    ({ authority = [], maxAge = MINUTE, expression }): SignalSource =>
      expression ? { expression } : { authority, maxAge },
  );

const restriction = z.enum(["DENY", "DEGRADE", "ESCALATE"], {
  error: ({ input }) =>
    input === "ALLOW" ? "cannot be ALLOW: a tier's scope grants, and rules only restrict" : undefined,
});

const rule = z.strictObject({
  id,
  action: oneOrMore(pattern, "an operation"),
  when: z
    .union([text, z.boolean().transform(String)], 'must be a CEL expression, in quotes if it holds ": "')
    .default("true")
    .describe("CEL over params, target, tier and signals. Default: always."),
  // biome-ignore lint/suspicious/noThenProperty: the file format's own key; its value is never a function.
  then: restriction,
  permit: z.array(pattern).default([]).describe("The reversible actions that stay open under DEGRADE."),
  whenUnknown: restriction.default("DENY").describe("What the rule counts as when it cannot be evaluated."),
});

export const policyFile = z
  .strictObject({
    id,
    version: id.describe("In quotes. A published version never changes: raise it with every edit."),
    title: text.optional(),
    text: text.default("policy.md").describe("The file that holds the governing prose, relative to this one."),
    threshold: z.number().positive().max(1).default(0.8).describe("The pass mark of each item and of the exam."),
    criteria: z.array(criterion).default([]).describe("Open questions."),
    scenarios: z.array(scenario).default([]).describe("Cases that the gate fills in. The rules give the answer."),
    draw: z
      .strictObject({ criteria: count.default(0), scenarios: count.default(0), heldOut: count.default(0) })
      .optional()
      .describe("How many visible open questions, visible scenarios and held-out probes an exam has."),
    respondWithin: duration.prefault("30m"),
    credentialLifetime: duration.prefault("30d"),
    maxAttempts: z.int().min(1).default(3).describe("Applications that an agent may open in a day."),
    tiers: z
      .array(z.strictObject({ tier: count, minScore: score.optional(), scope: z.array(pattern).default([]) }))
      .min(1)
      .optional()
      .describe("An agent gets the highest tier whose minScore it meets. Scopes do not inherit."),
    actions: z.record(operation, action).default({}),
    signals: z.record(name, signal).default({}),
    rules: z.array(rule).default([]).describe("The strictest matching rule wins: DENY, DEGRADE, ESCALATE."),
    delegationDepth: count.default(0).describe("How many times authority may be passed on."),
    requires: z
      .array(z.strictObject({ type: text, issuers: z.array(z.string().startsWith("did:", "must be a DID")).min(1) }))
      .default([])
      .describe("Credentials that a submission must carry."),
  })
  .meta({ title: "admission-gate policy" });

export type PolicyFile = z.output<typeof policyFile>;
export type Criterion = z.output<typeof criterion>;
export type ScenarioFile = z.output<typeof scenario>;
export type Action = z.output<typeof action>;
export type ParamType = z.output<typeof paramType>;
export type Rule = z.output<typeof rule>;
export type Range = z.output<typeof range>;

/** For editors. specs/policy.schema.json holds a copy. */
export function policyJsonSchema(): object {
  return z.toJSONSchema(policyFile, { io: "input", target: "draft-7" });
}
