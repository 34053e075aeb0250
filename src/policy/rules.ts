import type { Facts } from "./expression.js";
import { type CompiledRule, describeType, isOfType, type Operation } from "./operations.js";
import { type Outcome, strictest } from "./outcome.js";
import type { Policy, SignalValue } from "./policy.js";
import { inScope, scopeOf } from "./scope.js";
import { completionsOf } from "./stand-ins.js";
import { type Fact, signalFact, type Value } from "./syntax.js";

export type { Outcome } from "./outcome.js";

export interface Situation {
  operation: string;
  target?: string;
  params?: Readonly<Record<string, unknown>>;
  tier: number;
  /** A delegate's scope. The tier's scope must hold as well. */
  scope?: readonly string[];
  /** Only the signals that are established. */
  signals: ReadonlyMap<string, SignalValue>;
}

export interface Ruling {
  outcome: Outcome;
  reason: "allowed" | "outOfScope" | "invalidParams" | "rule" | "ruleNotEvaluated";
  /** The rule that decided. */
  rule?: string;
  /** With `invalidParams`: which parameter, and what it must be. */
  detail?: string;
  /** With DEGRADE: what the agent may still do. */
  permit?: string[];
  /** False when some value of an unknown signal would have given another outcome. */
  complete: boolean;
  /** The rules that could not be evaluated. */
  unknownRules: string[];
}

/** A rule that restricts the action, because it matched or because nobody can say that it did not. */
interface Restriction {
  rule: CompiledRule;
  evaluated: boolean;
  outcome: Outcome;
}

/** Decides an action. Real actions and the exam's scenarios both come through here. */
export function applyRules(policy: Policy, situation: Situation): Ruling {
  if (!isGranted(policy, situation, situation.operation)) return refusal("outOfScope");

  const operation = policy.operation(situation.operation);
  const detail = invalidParam(operation, situation.params ?? {});
  if (detail) return { ...refusal("invalidParams"), detail };

  const facts = factsOf(operation, situation);
  const restrictions = restrictionsOf(operation.rules, facts);
  const outcome = outcomeOf(restrictions);
  const deciding = restrictions.filter((restriction) => restriction.outcome === outcome);
  const decider = deciding.find(({ evaluated }) => evaluated) ?? deciding[0];
  if (!decider) return { outcome, reason: "allowed", complete: true, unknownRules: [] };

  return {
    outcome,
    reason: decider.evaluated ? "rule" : "ruleNotEvaluated",
    rule: decider.rule.id,
    ...(outcome === "DEGRADE" && { permit: permitted(policy, situation, deciding) }),
    complete: isComplete(restrictions, facts),
    unknownRules: restrictions.filter(({ evaluated }) => !evaluated).map(({ rule }) => rule.id),
  };
}

/** The signals that the operation's rules read. */
export function signalsFor(policy: Policy, operation: string): string[] {
  return policy.operation(operation).signals;
}

export function isReversible(policy: Policy, operation: string): boolean {
  return policy.operation(operation).reversible;
}

function refusal(reason: Ruling["reason"]): Ruling {
  return { outcome: "DENY", reason, complete: true, unknownRules: [] };
}

function isGranted(policy: Policy, { tier, scope }: Situation, operation: string): boolean {
  return inScope(scopeOf(policy.tiers, tier), operation) && (!scope || inScope(scope, operation));
}

function invalidParam(operation: Operation, params: Readonly<Record<string, unknown>>): string | undefined {
  for (const { name, fact, type } of operation.params) {
    if (!Object.hasOwn(params, name)) return `${fact} is missing`;
    if (!isOfType(params[name], type)) return `${fact} must be ${describeType(type)}`;
  }
  return undefined;
}

function factsOf(operation: Operation, { params, target, tier, signals }: Situation): Facts {
  const facts = new Map<Fact, Value>().set("tier", tier);
  if (target !== undefined) facts.set("target", target);
  for (const { name, fact } of operation.params) facts.set(fact, params?.[name] as Value);
  for (const name of operation.signals) {
    const value = signals.get(name);
    if (value !== undefined && !Number.isNaN(value)) facts.set(signalFact(name), value);
  }
  return facts;
}

function restrictionsOf(rules: CompiledRule[], facts: Facts): Restriction[] {
  const restrictions: Restriction[] = [];
  for (const rule of rules) {
    const matches = rule.condition.evaluate(facts);
    if (matches === true) restrictions.push({ rule, evaluated: true, outcome: rule.then });
    else if (matches !== false) restrictions.push({ rule, evaluated: false, outcome: rule.whenUnknown });
  }
  return restrictions;
}

function outcomeOf(restrictions: Restriction[]): Outcome {
  return strictest(restrictions.map(({ outcome }) => outcome));
}

/** Only what is reversible, in scope, and permitted by each degrading rule. */
function permitted(policy: Policy, situation: Situation, degrading: Restriction[]): string[] {
  return Object.keys(policy.actions)
    .filter((name) => isReversible(policy, name) && isGranted(policy, situation, name))
    .filter((name) => degrading.every(({ rule }) => inScope(rule.permit, name)))
    .sort();
}

/** Whether the outcome would be the same for every value of the signals that are unknown. */
function isComplete(restrictions: Restriction[], facts: Facts): boolean {
  const open = restrictions.filter((restriction) => awaitsSignal(restriction, facts)).map(({ rule }) => rule);
  if (open.length === 0) return true;

  const outcome = outcomeOf(restrictions);
  const settled = outcomeOf(restrictions.filter(({ rule }) => !open.includes(rule)));
  if (settled === outcome && strictest([settled, ...open.map((rule) => rule.then)]) === outcome) return true;

  // Open rules may cover every value between them, as `risk > 0.5` and `risk <= 0.5` do.
  const conditions = open.map(({ condition }) => condition);
  const unknown = new Set(open.flatMap((rule) => unusableSignals(rule, facts)));
  const completions = unknown.size > 0 ? completionsOf(facts, [...unknown], conditions) : undefined;
  return completions?.every((each) => strictest([settled, outcomeOf(restrictionsOf(open, each))]) === outcome) ?? false;
}

/** A rule may also fail for want of a target or a parameter, which asking again would not mend. */
function awaitsSignal({ rule, evaluated }: Restriction, facts: Facts): boolean {
  if (evaluated || rule.condition.signals.length === 0) return false;
  return unusableSignals(rule, facts).length > 0 || rule.condition.reads.every((fact) => facts.has(fact));
}

function unusableSignals({ condition }: CompiledRule, facts: Facts): Fact[] {
  return [...condition.signals.filter((signal) => !facts.has(signal)), ...condition.misfits(facts)];
}
