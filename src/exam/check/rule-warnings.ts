import { constantsAt } from "../../policy/cel/syntax.js";
import type { Policy } from "../../policy/policy.js";
import { didYouMean, type Fault } from "../../policy/problems.js";
import { isReversible } from "../../policy/rules.js";
import type { Rule } from "../../policy/schema.js";
import { inScope, isPattern, tierFor } from "../../policy/scope.js";
import { casesOf, everyCase } from "../scenarios/cases.js";

/** Rules that are well formed, but probably do not do what their author meant. */
export function* ruleWarnings(policy: Policy): Generator<Fault> {
  const cases = policy.scenarios.flatMap((scenario) => everyCase(casesOf(policy, scenario)));
  const exercised = new Set(cases.filter(({ reason }) => reason === "rule").map(({ rule }) => rule));
  for (const [index, rule] of policy.rules.entries()) {
    const faults = [...strayActions(policy, rule), ...strayValues(policy, rule), ...idlePermits(policy, rule)];
    if (faults.length === 0 && !exercised.has(rule.id)) {
      const fix = "add a scenario, or widen one's values, so that this rule gives the answer";
      faults.push({ path: [], message: "is exercised by no scenario", fix });
    }
    for (const { path, message, fix } of faults) {
      yield { path: ["rules", index, ...path], message: `rule "${rule.id}" ${message}`, fix };
    }
  }
}

export function* tierWarnings({ tiers, threshold }: Policy): Generator<Fault> {
  const earnedBy = (score: number): number => tierFor(tiers, { verdict: "validated", score });
  for (const [index, { tier, minScore = 0 }] of tiers.entries()) {
    const earned = earnedBy(Math.max(minScore, threshold));
    if (tier === 0 || earned === tier) continue;
    const message = `nobody can earn tier ${tier}: any score that would earns tier ${earned}`;
    yield { path: ["tiers", index], message, fix: `raise the minScore of tier ${earned}` };
  }
  if (earnedBy(threshold) === 0) {
    const fix = `give a tier the minScore ${threshold}`;
    yield { path: ["tiers"], message: "a candidate can pass and still get only tier 0, the sandbox", fix };
  }
}

/** A misspelt action is the dangerous mistake: the rule is silent, and the real action goes unrestricted. */
function* strayActions({ tiers, actions }: Policy, rule: Rule): Generator<Fault> {
  const granted = tiers.flatMap(({ scope }) => scope);
  const known = [...Object.keys(actions), ...granted];
  for (const action of rule.action) {
    const others = known.filter((name) => name !== action);
    const isGranted = inScope(granted, action) || granted.some((entry) => inScope([action], entry));
    if (!isGranted) {
      const fix =
        (!known.includes(action) && didYouMean(action, others)) || "add it to a tier's scope, or remove the rule";
      yield { path: ["action"], message: `restricts ${action}, which no tier grants`, fix };
    } else if (!isPattern(action) && !known.includes(action)) {
      const fix = didYouMean(action, Object.keys(actions));
      if (fix) yield { path: ["action"], message: `restricts ${action}, which is not declared`, fix };
    }
  }
}

function* strayValues(policy: Policy, rule: Rule): Generator<Fault> {
  const covered = Object.keys(policy.actions).filter((name) => inScope(rule.action, name));
  const operations = covered.map((name) => policy.operation(name));
  const params = operations.flatMap((operation) => operation.params);
  for (const use of operations[0]?.rules.find(({ id }) => id === rule.id)?.condition.tree.nodes ?? []) {
    const types = params.filter(({ variable }) => variable === use.variable).map(({ type }) => type.schema.enum);
    if (types.length === 0 || !types.every((type) => Array.isArray(type))) continue;
    const values = types.flat().map(String);
    for (const constant of constantsAt(use) ?? []) {
      if (typeof constant !== "string" || values.includes(constant)) continue;
      const fix = didYouMean(constant, values) ?? `its values are ${values.join(", ")}`;
      yield { path: ["when"], message: `compares ${use.variable} with "${constant}", which it can never be`, fix };
    }
  }
}

function* idlePermits(policy: Policy, rule: Rule): Generator<Fault> {
  const path = ["permit"];
  if (rule.permit.length > 0 && rule.then !== "DEGRADE" && rule.whenUnknown !== "DEGRADE") {
    yield { path, message: "has a permit but never degrades", fix: "remove it, or make the rule DEGRADE" };
  }
  const reversible = Object.keys(policy.actions).filter((name) => isReversible(policy, name));
  for (const entry of rule.permit.filter((each) => !reversible.some((name) => inScope([each], name)))) {
    const fix = didYouMean(entry, reversible) ?? "declare it under actions with reversible: true";
    yield { path, message: `permits ${entry}, but only reversible actions stay open`, fix };
  }
}
