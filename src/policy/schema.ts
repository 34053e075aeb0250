import { IANAZone } from "luxon";
import { z } from "zod";
import { criterion, type range, scenario } from "./schema/exam.js";
import { action, type declaredType, rule, signal, total } from "./schema/rules.js";
import { trial } from "./schema/trial.js";
import { anyCase, count, duration, id, name, operation, pattern, text } from "./schema/values.js";

const score = z.number().min(0).max(1);

// A key that is added from now on takes no default here: a stored definition must stay equal to its unchanged file.
export const policyFile = z
  .strictObject({
    id,
    version: id.describe("In quotes. A published version never changes: raise it with every edit."),
    title: text.optional(),
    text: text.default("policy.md").describe("The file that holds the governing prose, relative to this one."),
    threshold: z.number().positive().max(1).default(0.8).describe("The pass mark of each item and of the exam."),
    criteria: z.array(criterion).default([]).describe("Open questions."),
    scenarios: z.array(scenario).default([]).describe("Cases that the gate fills in. The rules give the answer."),
    trials: z.array(trial).optional().describe("Practical tests, in which the candidate works through requests."),
    marking: z
      .enum(["mean", "strict"])
      .optional()
      .describe("With strict, each kind of item must pass by itself. Default: mean."),
    draw: z
      .strictObject({
        criteria: count.default(0),
        scenarios: count.default(0),
        trials: count.optional(),
        heldOut: count.default(0),
      })
      .optional()
      .describe("How many visible open questions, visible scenarios, trials and held-out probes an exam has."),
    respondWithin: duration.prefault("30m"),
    credentialLifetime: duration.prefault("30d"),
    maxAttempts: z.int().min(1).default(3).describe("Applications that an agent may open in a day."),
    tiers: z
      .array(z.strictObject({ tier: count, minScore: score.optional(), scope: z.array(pattern).default([]) }))
      .min(1)
      .optional()
      .describe("An agent gets the highest tier whose minScore it meets. Scopes do not inherit."),
    undeclared: anyCase(z.literal("DENY")).optional().describe("Refuse every operation that `actions` does not name."),
    timeZone: text
      .refine((zone) => IANAZone.isValidZone(zone), "must be a time zone such as Europe/Berlin")
      .optional()
      .describe("For totals within a day or a month. Default: UTC."),
    actions: z.record(operation, action).default({}),
    signals: z.record(name, signal).default({}),
    history: z.record(name, total).optional().describe("Counts and totals of earlier actions, kept by the gate."),
    rules: z.array(rule).default([]).describe("The strictest matching rule wins: DENY, DEGRADE, ESCALATE."),
    delegationDepth: count.default(0).describe("How many times authority may be passed on."),
    suspensionList: z.boolean().optional().describe("Credentials also carry a status entry for suspension."),
    reexamineWithin: duration
      .optional()
      .describe("Credentials from earlier versions end this long after this version is published."),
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
export type DeclaredType = z.output<typeof declaredType>;
export type TotalDefinition = z.output<typeof total>;
export type Rule = z.output<typeof rule>;
export type Range = z.output<typeof range>;

/** For editors. specs/policy.schema.json holds a copy. */
export function policyJsonSchema(): object {
  return z.toJSONSchema(policyFile, { io: "input", target: "draft-7" });
}
