import type { Mistake } from "../../policy/faults/expressions.js";
import type { Policy } from "../../policy/policy.js";
import { didYouMean, type Fault } from "../../policy/problems.js";
import { inScope, isPattern, tierFor } from "../../policy/scope.js";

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

/** Operations under this name are meant to be harmless, whatever they are. */
const SANDBOX = "sandbox.*";

export function* wildcardWarnings({ tiers, undeclared }: Policy): Generator<Fault> {
  if (undeclared === "DENY") return;
  for (const [index, { tier, scope }] of tiers.entries()) {
    const wildcard = scope.find((entry) => isPattern(entry) && entry !== SANDBOX);
    if (!wildcard) continue;
    const message = `tier ${tier} has the wildcard scope ${wildcard}, which grants operations that no rule was written for`;
    yield { path: ["tiers", index, "scope"], message, fix: "declare each one under actions, and add undeclared: DENY" };
  }
}

/** A misspelt operation is the dangerous mistake: the rule or total is silent, and the real action goes unrestricted. */
export function unreachableOperations(policy: Policy, entries: string[], verb: string): Mistake[] {
  return entries.flatMap((entry) => {
    const mistake = whyUnreachable(policy, entry);
    return mistake ? [{ ...mistake, message: `${verb} ${entry}, ${mistake.message}` }] : [];
  });
}

function whyUnreachable({ tiers, actions, undeclared }: Policy, entry: string): Mistake | undefined {
  const declared = Object.keys(actions);
  const granted = tiers.flatMap(({ scope }) => scope);
  const known = [...declared, ...granted];
  const names = entry.split(/[,;|]/).filter(Boolean);
  if (names.length > 1 && !known.includes(entry)) {
    return { message: "which is read as one name and so can never match", fix: `write [${names.join(", ")}]` };
  }
  if (!inScope(granted, entry) && !granted.some((each) => inScope([entry], each))) {
    const fix = (!known.includes(entry) && didYouMean(entry, known)) || "add it to a tier's scope, or remove it";
    return { message: "which no tier grants", fix };
  }
  if (declared.some((name) => inScope([entry], name))) return undefined;
  const misspelt = isPattern(entry) || known.includes(entry) ? undefined : didYouMean(entry, declared);
  if (misspelt) return { message: "which is not declared", fix: misspelt };
  if (undeclared !== "DENY") return undefined;
  return { message: "which is not declared and so can never match", fix: "declare it under actions, or remove it" };
}
