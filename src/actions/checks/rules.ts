import { nameOf } from "../../policy/cel/syntax.js";
import type { Operation } from "../../policy/operations.js";
import type { Policy } from "../../policy/policy.js";
import { applyRules, type Ruling, signalsFor } from "../../policy/rules.js";
import { type InputRecord, notEstablished, notRequired, observed } from "../../signals/input.js";
import { isUncertain } from "../../signals/record.js";
import { scopeInForce } from "../../standing/scope-in-force.js";
import { unknownRule } from "../escalations.js";
import type { ApprovalNeeds, Check, CheckResult } from "./check.js";

/** The action is in scope, its parameters fit, and no rule restricts it. The exam is marked by the same `applyRules`. */
export const checkRules: Check = async ({ sql, gate, now, query, agent, held, readings }, { totals }) => {
  const { authority, chain } = agent;
  if (!held || !authority) return { inputs: [] };
  const { policy } = held;
  const { operation, target, resource, params } = query.action;
  // Signals that were read under another version of the policy may not mean the same.
  const signals = readings?.policy === policy ? readings.signals.at(now) : undefined;
  const ruling = applyRules(policy, {
    agent: query.agent,
    operation,
    target,
    resource,
    params,
    now,
    tier: authority.tier,
    scope: await scopeInForce(sql, gate, policy, authority, chain),
    signals: signals?.values ?? new Map(),
    history: totals ?? new Map(),
  });

  const isUnfit = ruling.reason === "outOfScope" || ruling.reason === "invalidParams";
  const reason = isUnfit ? ruling.reason : "in-scope";
  const action = observed("action", { source: "caller", now, satisfies: !isUnfit, reason, provenance: "asserted" });
  const names = signalsFor(policy, operation).map((name) => `signal:${name}`);
  const signalInputs = isUnfit
    ? names.map(notRequired)
    : (signals?.inputs.map((input) => asRulesSawIt(input, ruling)) ??
      names.map((name) => notEstablished(name, { source: "gate", reason: "not-available-at-decision" })));
  return {
    inputs: [action, ...signalInputs, ...failedRules(policy.operation(operation), ruling, signalInputs)],
    verdict: verdictOf(policy, ruling),
    detail: { ruling, policyVersion: policy.version },
  };
};

export function verdictOf(policy: Policy, ruling: Ruling): CheckResult["verdict"] {
  const { outcome, reason, complete, retryable, permit, message, detail } = ruling;
  if (outcome === "ALLOW") return undefined;
  // A message states why a rule matched, which would be untrue of one that could not be evaluated.
  const advice = { message: reason === "rule" ? message : undefined, detail };
  const needs = outcome === "ESCALATE" ? needsOf(policy, ruling) : undefined;
  return { outcome, reason, incomplete: !complete, retryable, permit, advice, needs };
}

function needsOf({ rules }: Policy, { restrictions = [], unknownRules }: Ruling): ApprovalNeeds {
  const ids = restrictions.map(({ rule }) => rule);
  const approvals = rules.filter(({ id }) => ids.includes(id)).map((rule) => rule.approvals ?? 1);
  return { rules: ids, unknowns: unknownRules.map(unknownRule), approvals: Math.max(1, ...approvals) };
}

/** Only the rules know whether a signal's value told against the action, or was of a type that they could not use. */
function asRulesSawIt(input: InputRecord, { wrongTypeSignals, decidingSignals }: Ruling): InputRecord {
  if (input.state !== "established-positive") return input;
  const name = input.name.slice("signal:".length);
  if (wrongTypeSignals?.includes(name))
    return notEstablished(input.name, { source: input.source, reason: "wrong-type" });
  return decidingSignals?.includes(name) ? { ...input, state: "established-negative" } : input;
}

/** The rules that failed by themselves. One that only lacks a signal is explained by that signal's record. */
function failedRules({ rules }: Operation, { unknownRules }: Ruling, signals: InputRecord[]): InputRecord[] {
  const lacking = signals.filter(isUncertain).map(({ name }) => name);
  return rules
    .filter(
      ({ id, condition }) =>
        unknownRules.includes(id) && !condition.signals.some((signal) => lacking.includes(`signal:${nameOf(signal)}`)),
    )
    .map(({ id }) => notEstablished(unknownRule(id), { source: "policy", reason: "not-evaluated" }));
}
