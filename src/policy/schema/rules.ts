import { z } from "zod";
import { MINUTE } from "../../crypto/time.js";
import { anyCase, duration, id, json, name, oneOrMore, pattern, scalar, text } from "./values.js";

export const declaredType = z.union(
  [z.enum(["number", "string", "boolean"]), z.array(scalar).min(1), z.object({ type: json }).catchall(json)],
  "must be number, string, boolean, a list of values, or a JSON Schema such as { type: array }",
);

export const action = z.strictObject({
  reversible: z.boolean().default(false).describe("Every other action counts as costly."),
  idempotent: z.boolean().optional().describe("Repeating it is harmless, so an unknown outcome holds nothing back."),
  params: z.record(name, declaredType).default({}).describe("The parameters that rules may read."),
  optional: oneOrMore(name, "a parameter")
    .or(z.array(name).max(0))
    .optional()
    .describe("Parameters that may be absent, besides those with a default."),
});

type SignalDefinition = ({ authority: string[]; maxAge: number } | { expression: string }) & {
  type?: z.output<typeof declaredType>;
};

export const signal = z
  .strictObject({
    authority: oneOrMore(text, "a name from gate.yaml").optional(),
    maxAge: duration.optional().describe("How old an authority's answer may be. Default: 60s."),
    expression: text.optional().describe("CEL over other signals, in place of an authority."),
    type: declaredType.optional().describe("A value that does not fit is not established."),
  })
  .refine(
    ({ authority, maxAge, expression }) => (expression ? !authority && !maxAge : authority),
    "must have either an authority, with its maxAge, or an expression",
  )
  .transform(
    ({ authority = [], maxAge = MINUTE, expression, ...typed }): SignalDefinition =>
      expression ? { expression, ...typed } : { authority, maxAge, ...typed },
  );

const condition = z.union(
  [text, z.boolean().transform(String)],
  'must be a CEL expression, in quotes if it holds ": "',
);

const groupKey = z
  .string()
  .regex(/^(agent|task|target|params\.[A-Za-z][\w-]{0,63})$/, "must be agent, task, target or params.NAME");

const WINDOW_FORM = "must be day, month, or a duration such as 30m, 24h or 30d";

export const total = z.strictObject({
  of: oneOrMore(pattern, "an operation").describe("The operations that count."),
  when: condition.optional().describe("CEL over the past action. Default: always."),
  sum: text.optional().describe("CEL for the number that each action adds. Default: 1."),
  per: z
    .union([z.array(groupKey), groupKey.transform((one) => [one])], "must be a list, such as [agent, params.order]")
    .optional()
    .describe("What past actions must share with the present one. Default: [agent]."),
  within: z
    .union([z.enum(["day", "month"]), duration], WINDOW_FORM)
    .optional()
    .describe("A sliding duration, or the calendar day or month. Default: for ever."),
  counting: z
    .enum(["allowed", "succeeded"])
    .optional()
    .describe("Whether an action counts from its ALLOW, the default, or once it is reported as succeeded."),
});

const restriction = anyCase(
  z.enum(["DENY", "DEGRADE", "ESCALATE"], {
    error: ({ input }) =>
      input === "ALLOW" ? "cannot be ALLOW: a tier's scope grants, and rules only restrict" : undefined,
  }),
);

export const rule = z.strictObject({
  id,
  action: oneOrMore(pattern, "an operation"),
  when: condition
    .default("true")
    .describe("CEL over params, target, resource, tier, agent, operation, now, signals and history. Default: always."),
  // biome-ignore lint/suspicious/noThenProperty: the file format's own key; its value is never a function.
  then: restriction,
  permit: z.array(pattern).default([]).describe("The reversible actions that stay open under DEGRADE."),
  whenUnknown: restriction
    .default("DENY")
    .describe("What the rule counts as when it cannot be evaluated. Default: DENY."),
  message: text.max(1000).optional().describe("Given to the caller when this rule decides."),
  approvals: z.int().min(1).optional().describe("How many different supervisors an escalation needs. Default: 1."),
  observe: z.boolean().optional().describe("Evaluate and record the rule, but restrict nothing."),
});
