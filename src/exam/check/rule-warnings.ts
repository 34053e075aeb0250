import type { Policy } from "../../policy/policy.js";
import { didYouMean, type Fault } from "../../policy/problems.js";
import { isReversible } from "../../policy/rules.js";
import type { Rule } from "../../policy/schema.js";
import { inScope } from "../../policy/scope.js";
import { casesOf, everyCase } from "../scenarios/cases.js";
import { conditionWarnings } from "./condition-warnings.js";
import { unreachableOperations } from "./scope-warnings.js";

/** Rules that are well formed, but probably do not do what their author meant. */
export function* ruleWarnings(policy: Policy): Generator<Fault> {
  const cases = policy.scenarios.flatMap((scenario) => everyCase(casesOf(policy, scenario)));
  const exercised = new Set(cases.filter(({ reason }) => reason === "rule").map(({ rule }) => rule));
  for (const [index, rule] of policy.rules.entries()) {
    const faults = [
      ...unreachableOperations(policy, rule.action, "restricts").map((fault) => ({ ...fault, path: ["action"] })),
      ...conditionWarnings(policy, rule).map((fault) => ({ ...fault, path: ["when"] })),
      ...keysWithNoEffect(policy, rule),
    ];
    if (faults.length === 0 && !rule.observe && !exercised.has(rule.id)) {
      const fix = "add a scenario, or widen one's values, so that this rule gives the answer";
      faults.push({ path: [], message: "is exercised by no scenario", fix });
    }
    for (const { path, message, fix } of faults) {
      yield { path: ["rules", index, ...path], message: `rule "${rule.id}" ${message}`, fix };
    }
  }
}

function* keysWithNoEffect(policy: Policy, rule: Rule): Generator<Fault> {
  const outcomes = [rule.then, rule.whenUnknown];
  if (rule.approvals && !outcomes.includes("ESCALATE")) {
    const fix = "remove it, or make the rule ESCALATE";
    yield { path: ["approvals"], message: "asks for approvals but never escalates", fix };
  }
  const path = ["permit"];
  if (rule.permit.length > 0 && !outcomes.includes("DEGRADE")) {
    yield { path, message: "has a permit but never degrades", fix: "remove it, or make the rule DEGRADE" };
  }
  const reversible = Object.keys(policy.actions).filter((name) => isReversible(policy, name));
  for (const entry of rule.permit.filter((each) => !reversible.some((name) => inScope([each], name)))) {
    const fix = didYouMean(entry, reversible) ?? "declare it under actions with reversible: true";
    yield { path, message: `permits ${entry}, but only reversible actions stay open`, fix };
  }
}
