import type { Policy } from "../policy/policy.js";
import { applyRules, type Ruling, signalsFor } from "../policy/rules.js";
import { signalFact } from "../policy/syntax.js";
import type { Action } from "../protocol/payloads.js";
import { type InputRecord, notEstablished, notRequired, observed, type SignalValue } from "../signals/input.js";
import type { Signals } from "../signals/signals.js";
import { type Authority, delegatedScope } from "../standing/holding.js";

/** Signals, and the policy whose definitions they answer. */
export interface Readings {
  policy: Policy;
  signals: Signals;
}

export interface Ruled {
  policy: Policy;
  ruling: Ruling;
  inputs: InputRecord[];
}

/** Applies the policy's rules to a real action, and says what each of their inputs was. */
export function ruleOn(
  policy: Policy,
  authority: Authority,
  action: Action,
  readings: Readings | undefined,
  now: number,
): Ruled {
  const { operation, target, params } = action;
  // Signals that were read under another version of the policy may not mean the same.
  const read = readings?.policy === policy ? readings.signals.at(now) : undefined;
  const signals = read?.values ?? new Map<string, SignalValue>();
  const ruling = applyRules(policy, {
    operation,
    target,
    params,
    tier: authority.tier,
    scope: delegatedScope(authority),
    signals,
  });

  const refusedOutright = ruling.reason === "outOfScope" || ruling.reason === "invalidParams";
  const reason = refusedOutright ? ruling.reason : "in-scope";
  const asked = observed("action", {
    source: "caller",
    now,
    satisfies: !refusedOutright,
    reason,
    provenance: "asserted",
  });
  const names = signalsFor(policy, operation).map((name) => `signal:${name}`);
  if (refusedOutright) return { policy, ruling, inputs: [asked, ...names.map(notRequired)] };

  const signalInputs = read
    ? asRuled(read.inputs, signals, policy.operation(operation).rules, ruling)
    : names.map((name) => notEstablished(name, { source: "gate", reason: "not-available-at-decision" }));
  return { policy, ruling, inputs: [asked, ...signalInputs] };
}

type Rules = ReturnType<Policy["operation"]>["rules"];

/** Only the rules know whether a signal's value told against the action, or was of a type that they could not use. */
function asRuled(
  inputs: InputRecord[],
  values: ReadonlyMap<string, SignalValue>,
  rules: Rules,
  ruling: Ruling,
): InputRecord[] {
  const facts = new Map([...values].map(([name, value]) => [signalFact(name), value]));
  const misfits = rules.flatMap(({ condition }) => condition.misfits(facts));
  const decider = ruling.reason === "rule" ? rules.find(({ id }) => id === ruling.rule) : undefined;
  return inputs.map((input) => {
    if (input.state !== "established-positive") return input;
    const fact = signalFact(input.name.slice("signal:".length));
    if (misfits.includes(fact)) return notEstablished(input.name, { source: input.source, reason: "wrong-type" });
    return decider?.condition.signals.includes(fact) ? { ...input, state: "established-negative" } : input;
  });
}
