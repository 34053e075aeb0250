import type { Facts } from "./expression.js";
import type { CompiledRule, Operation } from "./operations.js";
import { type Outcome, strictest } from "./outcome.js";
import { type Params, readDeclaredParams } from "./params.js";
import type { Policy, SignalValue } from "./policy.js";
import { inScope, scopeOf } from "./scope.js";
import { completionsOf } from "./stand-ins.js";
import { type Fact, nameOf, signalFact, type Value } from "./syntax.js";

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
  agent?: string;
  /** In milliseconds. */
  now?: number;
  /** Each total so far, as a number or decimal text. A rule that needs one that is absent cannot be evaluated. */
  history?: ReadonlyMap<string, string | number>;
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
  /** Only when incomplete: true if an unknown signal mattered, false if only a rule that failed by itself did. */
  retryable?: boolean;
  /** The deciding rule's `message`. */
  message?: string;
  /** Every rule that restricts the action. This list and those below are left out when empty. */
  restrictions?: RuleResult[];
  /** The `observe` rules that would have restricted it. */
  observed?: RuleResult[];
  /** The signals whose values had a type that the policy cannot use. */
  wrongTypeSignals?: string[];
  /** The signals that the deciding rule read, if it matched. */
  decidingSignals?: string[];
}

/** A rule that matched, or that could not be evaluated and so counts as its `whenUnknown`. */
export interface RuleResult {
  rule: string;
  outcome: Outcome;
  evaluated: boolean;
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
  const read = readParams(policy, situation.operation, situation.params);
  if ("detail" in read) return { ...refusal("invalidParams"), detail: read.detail };

  const facts = factsOf(operation, { ...situation, params: read.params });
  const enforced = operation.rules.filter((rule) => !rule.observe);
  const restrictions = restrictionsOf(enforced, facts);
  const observed = restrictionsOf(
    operation.rules.filter((rule) => rule.observe),
    facts,
  );
  const outcome = outcomeOf(restrictions);
  const deciding = restrictions.filter((restriction) => restriction.outcome === outcome);
  const decider = deciding.find(({ evaluated }) => evaluated) ?? deciding[0];
  const result = ({ rule, outcome, evaluated }: Restriction): RuleResult => ({ rule: rule.id, outcome, evaluated });
  const misfits = [...new Set(enforced.flatMap(({ condition }) => condition.misfits(facts)))].map(nameOf);
  const notes = {
    ...(observed.length > 0 && { observed: observed.map(result) }),
    ...(misfits.length > 0 && { wrongTypeSignals: misfits }),
  };
  if (!decider) return { outcome, reason: "allowed", complete: true, unknownRules: [], ...notes };

  const complete = isComplete(restrictions, facts);
  const { id, message, condition } = decider.rule;
  return {
    outcome,
    reason: decider.evaluated ? "rule" : "ruleNotEvaluated",
    rule: id,
    ...(outcome === "DEGRADE" && { permit: permitted(policy, situation, deciding) }),
    complete,
    unknownRules: restrictions.filter(({ evaluated }) => !evaluated).map(({ rule }) => rule.id),
    restrictions: restrictions.map(result),
    ...(!complete && { retryable: true }),
    ...(message && { message }),
    ...(decider.evaluated && condition.signals.length > 0 && { decidingSignals: condition.signals.map(nameOf) }),
    ...notes,
  };
}

/** All of the caller's parameters, with defaults filled in and paths normalised, or the `invalidParams` detail. */
export function readParams(
  policy: Policy,
  operation: string,
  params: Params = {},
): { params: Params } | { detail: string } {
  return readDeclaredParams(policy.operation(operation).declared, params);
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

function factsOf(operation: Operation, situation: Situation): Facts {
  const { params, target, tier, signals, agent, history } = situation;
  const facts = new Map<Fact, Value>().set("tier", tier).set("operation", situation.operation);
  if (agent !== undefined) facts.set("agent", agent);
  for (const [name, total] of history ?? []) facts.set(`history.${name}`, Number(total));
  if (target !== undefined) facts.set("target", target);
  for (const { name, fact } of operation.params) facts.set(fact, params?.[name] as Value);
  for (const name of operation.signals) {
    const value = signals.get(name);
    if (value !== undefined && !Number.isNaN(value)) facts.set(signalFact(name), value as Value);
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
