import { z } from "zod";
import { parseInstant } from "../../policy/cel/time.js";
import { withDerivedSignals } from "../../policy/given-signals.js";
import { OUTCOMES } from "../../policy/outcome.js";
import type { Policy, SignalValue } from "../../policy/policy.js";
import { resource, timestamp, totalValue } from "../../policy/schema/exam.js";
import { anyCase, count, json, text } from "../../policy/schema/values.js";
import type { Situation } from "../../policy/situation.js";
import { REASONS } from "../../protocol/reasons.js";

const ANY_AGENT = "did:example:agent";

const testCase = z.strictObject({
  name: text,
  // Not trimmed, so that a case can try a name that only looks like a declared one.
  action: z.string().min(1),
  expect: anyCase(z.enum(OUTCOMES)),
  rule: text.optional(),
  reason: z.enum(REASONS.rules).optional(),
  params: z.record(z.string(), json).default({}),
  target: z.string().optional(),
  resource: resource.optional(),
  agent: text.optional(),
  tier: count.optional(),
  signals: z.record(z.string(), json).default({}),
  history: z.record(z.string(), totalValue).default({}),
  now: timestamp.optional(),
});

export const testCases = z.array(testCase, "must be a list of cases, each starting with a dash").min(1);

export type TestCase = z.output<typeof testCase>;

/** What a case leaves out is as for a new agent of the highest tier, now, while no authority answers. */
export function situationOf(policy: Policy, given: TestCase): Situation {
  const { action: operation, params, target, agent = ANY_AGENT } = given;
  const tier = given.tier ?? Math.max(...policy.tiers.map((each) => each.tier));
  const now = given.now === undefined ? Date.now() : (parseInstant(given.now)?.millis as number);
  const action = { operation, params, target, resource: given.resource, agent, tier, now };

  const history = new Map<string, number>();
  for (const total of policy.history.values()) {
    // As at the gate, a total is unknown to an action that lacks one of its `per` values.
    const atFirst = total.groupOf({ ...action, task: "task" }) === undefined ? null : 0;
    const value = Object.hasOwn(given.history, total.name) ? given.history[total.name] : atFirst;
    if (typeof value === "number") history.set(total.name, value);
  }
  const signals = Object.entries(given.signals).map(([name, value]) => [name, value === "unknown" ? null : value]);
  const known: Record<string, SignalValue | null> = Object.fromEntries(signals);
  return { ...action, history, signals: withDerivedSignals(policy, operation, known) };
}
