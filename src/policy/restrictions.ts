import { type Budget, withinBudget } from "./cel/budget.js";
import type { Bindings } from "./cel/evaluation.js";
import { combinationsOf, standInsFor } from "./cel/stand-ins.js";
import { type Result, UNKNOWN } from "./cel/values.js";
import type { CompiledRule } from "./operations.js";
import { type Outcome, strictest } from "./outcome.js";

/** A rule that restricts an action: it matched, it waits for a signal that is unknown, or it failed by itself. */
export interface Restriction {
  rule: CompiledRule;
  cause: "matched" | "unknown" | "failed";
  outcome: Outcome;
}

export function restrictionBy(rule: CompiledRule, result: Result | undefined): Restriction | undefined {
  if (result === false) return undefined;
  if (result === true) return { rule, cause: "matched", outcome: rule.then };
  return { rule, cause: result === UNKNOWN ? "unknown" : "failed", outcome: rule.whenUnknown };
}

/** Throws `OverBudget`. */
export function restrictionsOf(rules: CompiledRule[], bindings: Bindings, budget: Budget): Restriction[] {
  const restrictions: Restriction[] = [];
  for (const rule of rules) {
    const restriction = restrictionBy(rule, rule.condition.evaluate(bindings, budget));
    if (restriction) restrictions.push(restriction);
  }
  return restrictions;
}

export function outcomeOf(restrictions: Restriction[]): Outcome {
  return strictest(restrictions.map(({ outcome }) => outcome));
}

/**
 * Whether the rules that could not be evaluated mattered. The outcome is `retryable` if some value of an unknown signal
 * would change it, and `complete` if neither that nor any answer from a rule that failed would.
 */
export function certaintyOf(
  restrictions: Restriction[],
  bindings: Bindings,
): { complete: boolean; retryable: boolean } {
  if (restrictions.every(({ cause }) => cause === "matched")) return { complete: true, retryable: false };
  const caused = (cause: Restriction["cause"]): Restriction[] => restrictions.filter((each) => each.cause === cause);
  const [matched, failed] = [caused("matched"), caused("failed")];
  const outcome = outcomeOf(restrictions);
  const fromOpenRules = possibleOutcomes(caused("unknown"), bindings);
  const isFixedBeside = (others: Outcome[]): boolean =>
    fromOpenRules.every((each) => strictest([each, outcomeOf(matched), ...others]) === outcome);

  const retryable = !isFixedBeside([outcomeOf(failed)]);
  return { complete: isFixedBeside([]) && isFixedBeside(failed.map(({ rule }) => rule.then)), retryable };
}

/** What the rules that wait for signals might come to between them. It errs towards too many. */
function possibleOutcomes(open: Restriction[], bindings: Bindings): Outcome[] {
  const rules = open.map(({ rule }) => rule);
  const conditions = rules.map(({ condition }) => condition);
  const unknown = conditions.flatMap((condition) => [
    ...condition.signals.filter((signal) => !bindings.has(signal)),
    ...condition.mistypedSignals(bindings),
  ]);
  // Open rules may cover every value between them, as `risk > 0.5` and `risk <= 0.5` do.
  const combinations = combinationsOf(
    bindings,
    [...new Set(unknown)].map((signal) => [signal, standInsFor(signal, conditions)]),
  );
  const found = withinBudget((budget) => combinations?.map((each) => outcomeOf(restrictionsOf(rules, each, budget))));
  return found ?? ["ALLOW", ...rules.map(({ then }) => then)];
}
