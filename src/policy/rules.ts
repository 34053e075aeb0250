import { Budget, MAX_STEPS, withinBudget } from "./cel/budget.js";
import type { Bindings } from "./cel/evaluation.js";
import { inexactMember } from "./cel/exactness.js";
import { isParam, nameOf } from "./cel/syntax.js";
import type { Result } from "./cel/values.js";
import type { CompiledRule, Operation } from "./operations.js";
import { type Params, readDeclaredParams } from "./params.js";
import type { Policy } from "./policy.js";
import { certaintyOf, outcomeOf, type Restriction, restrictionBy, restrictionsOf } from "./restrictions.js";
import type { RuleResult, Ruling } from "./ruling.js";
import { inScope, scopeOf } from "./scope.js";
import { bindingsOf, type Situation } from "./situation.js";

export type { Outcome } from "./outcome.js";
export type { RuleResult, Ruling, Situation };

const TOO_LARGE = `the action is too large to decide: its rules need more than ${MAX_STEPS.toLocaleString("en")} steps`;

/** Decides an action. Real actions and the exam's scenarios both come through here. */
export function applyRules(policy: Policy, situation: Situation): Ruling {
  const operation = policy.operation(situation.operation);
  if (operation.refused || !isGranted(policy, situation, situation.operation)) return refusal("outOfScope");

  const read = readDeclaredParams(operation.params, situation.params ?? {});
  if ("detail" in read) return refusal("invalidParams", read.detail);
  const detail = numberProblem(policy, situation, operation, read.params);
  if (detail) return refusal("invalidParams", detail);

  const bindings = bindingsOf(policy, situation, read.params);
  const enforced = operation.rules.filter(({ observe }) => !observe);
  const restrictions = withinBudget((budget) => restrictionsOf(enforced, bindings, budget));
  if (!restrictions) return refusal("invalidParams", TOO_LARGE);

  const ruling = rulingFrom(restrictions, bindings);
  if (ruling.outcome === "DEGRADE") ruling.permit = permitted(policy, situation, restrictions);
  const observed = enforced.length < operation.rules.length ? observe(operation.rules, bindings) : [];
  if (observed.length > 0) ruling.observed = observed;
  const mistyped = operation.signals.filter(
    (name) => situation.signals.has(name) && !isUsable(name, enforced, bindings),
  );
  if (mistyped.length > 0) ruling.wrongTypeSignals = mistyped;
  return ruling;
}

/** All of the caller's parameters, with defaults filled in and paths normalised, or the `invalidParams` detail. */
export function readParams(
  policy: Policy,
  operation: string,
  params: Params = {},
): { params: Params } | { detail: string } {
  return readDeclaredParams(policy.operation(operation).params, params);
}

/** The signals that the operation's rules read. */
export function signalsFor(policy: Policy, operation: string): string[] {
  return policy.operation(operation).signals;
}

export function isReversible(policy: Policy, operation: string): boolean {
  return policy.operation(operation).reversible;
}

function refusal(reason: Ruling["reason"], detail?: string): Ruling {
  return { outcome: "DENY", reason, complete: true, unknownRules: [], ...(detail && { detail }) };
}

/** A parameter that a rule or a total cannot read exactly, or a term that a total cannot add. */
function numberProblem(policy: Policy, situation: Situation, operation: Operation, params: Params): string | undefined {
  const totals = [...policy.history.values()].filter((total) => total.covers(situation.operation));
  const given = (variable: string): unknown =>
    variable === "resource" ? situation.resource : isParam(variable) && params[nameOf(variable)];
  for (const { members } of [operation, ...totals]) {
    const inexact = inexactMember(members, given);
    if (inexact) return `${[inexact.variable, ...inexact.keys].join(".")} holds a number too large to be read exactly`;
  }
  return totals.map((total) => total.problemWith(situation)).find(Boolean);
}

function isGranted(policy: Policy, { tier, scope }: Situation, operation: string): boolean {
  return inScope(scopeOf(policy.tiers, tier), operation) && (!scope || inScope(scope, operation));
}

const isMatch = ({ cause }: Restriction): boolean => cause === "matched";
const resultOf = (each: Restriction): RuleResult => ({
  rule: each.rule.id,
  outcome: each.outcome,
  evaluated: isMatch(each),
});

function rulingFrom(restrictions: Restriction[], bindings: Bindings): Ruling {
  const outcome = outcomeOf(restrictions);
  const deciding = restrictions.filter((each) => each.outcome === outcome);
  const decider = deciding.find(isMatch) ?? deciding[0];
  if (!decider) return { outcome, reason: "allowed", complete: true, unknownRules: [] };

  const { id, message, condition } = decider.rule;
  const { complete, retryable } = certaintyOf(restrictions, bindings);
  const ruling: Ruling = {
    outcome,
    reason: isMatch(decider) ? "rule" : "ruleNotEvaluated",
    rule: id,
    complete,
    unknownRules: restrictions.filter((each) => !isMatch(each)).map(({ rule }) => rule.id),
    restrictions: restrictions.map(resultOf),
  };
  if (!complete) ruling.retryable = retryable;
  if (message) ruling.message = message;
  if (isMatch(decider) && condition.signals.length > 0) ruling.decidingSignals = condition.signals.map(nameOf);
  return ruling;
}

/** Only what is reversible, in scope, and permitted by each degrading rule. */
function permitted(policy: Policy, situation: Situation, restrictions: Restriction[]): string[] {
  const degrading = restrictions.filter(({ outcome }) => outcome === "DEGRADE");
  return Object.keys(policy.actions)
    .filter((name) => isReversible(policy, name) && isGranted(policy, situation, name))
    .filter((name) => degrading.every(({ rule }) => inScope(rule.permit, name)))
    .sort();
}

/** Observing rules have a budget of their own, so that a costly one cannot get an action refused. */
function observe(rules: CompiledRule[], bindings: Bindings): RuleResult[] {
  const budget = new Budget();
  const evaluate = ({ condition }: CompiledRule): Result | undefined =>
    withinBudget(() => condition.evaluate(bindings, budget), budget);
  return rules.flatMap((rule) => (rule.observe && restrictionBy(rule, evaluate(rule))) || []).map(resultOf);
}

function isUsable(signal: string, rules: CompiledRule[], bindings: Bindings): boolean {
  const variable = `signals.${signal}`;
  return (
    bindings.has(variable) && !rules.some(({ condition }) => condition.mistypedSignals(bindings).includes(variable))
  );
}
