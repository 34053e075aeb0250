import { namedOperations } from "../../policy/operations.js";
import type { Policy } from "../../policy/policy.js";
import { didYouMean, type Fault } from "../../policy/problems.js";
import type { Ruling } from "../../policy/rules.js";
import type { TestCase } from "./test-cases.js";

/** Names that the policy does not have. Left alone, a misspelt total would be read as 0, and a signal as unknown. */
export function* caseErrors(policy: Policy, { signals, history, rule, tier }: TestCase): Generator<Fault> {
  function* unlessAmong(known: string[], noun: string, name: string, ...path: string[]): Generator<Fault> {
    if (known.includes(name)) return;
    const fix = didYouMean(name, known) ?? `it has ${known.join(", ") || "none"}`;
    yield { path, message: `the policy has no ${noun} "${name}"`, fix };
  }
  const [rules, tiers] = [policy.rules.map(({ id }) => id), policy.tiers.map((each) => String(each.tier))];
  for (const name of Object.keys(signals))
    yield* unlessAmong([...policy.signals.keys()], "signal", name, "signals", name);
  for (const name of Object.keys(history))
    yield* unlessAmong([...policy.history.keys()], "total", name, "history", name);
  if (rule !== undefined) yield* unlessAmong(rules, "rule", rule, "rule");
  if (tier !== undefined) yield* unlessAmong(tiers, "tier", String(tier), "tier");
}

/** Signs that a case holds by accident: nearly any slip gives DENY. A case that states its `reason` means it. */
export function* caseWarnings(policy: Policy, given: TestCase, ruling: Ruling): Generator<Fault> {
  const { params, rules, signals } = policy.operation(given.action);
  const isDecidedByRules = ruling.reason !== "outOfScope" && ruling.reason !== "invalidParams";
  if (isDecidedByRules && !given.now && rules.some((rule) => !rule.observe && rule.condition.reads.includes("now"))) {
    yield {
      path: [],
      message: "a rule reads the time, so this case may depend on when it is run",
      fix: "give it a now",
    };
  }
  if (given.reason !== undefined) return;
  const ifMeant = `if that is meant, add reason: ${ruling.reason}`;

  const named = namedOperations(policy.definition);
  const nearest = named.includes(given.action) ? undefined : didYouMean(given.action, named);
  if (nearest) yield { path: ["action"], message: `the policy does not name ${given.action}`, fix: nearest };

  const absent = params.map(({ name }) => name).filter((name) => !Object.hasOwn(given.params, name));
  for (const name of Object.keys(given.params).filter((each) => !params.some((param) => param.name === each))) {
    const fix = didYouMean(name, absent);
    if (fix) yield { path: ["params", name], message: `no rule can read the parameter "${name}"`, fix };
  }

  if (ruling.reason === "invalidParams") {
    yield { path: ["params"], message: `no rule was reached, because ${ruling.detail}`, fix: ifMeant };
  }
  const givesUnknown = [...Object.values(given.signals), ...Object.values(given.history)].some(
    (value) => value === null || value === "unknown",
  );
  if (ruling.reason === "ruleNotEvaluated" && !givesUnknown) {
    const lacking = signals.filter((name) => !Object.hasOwn(given.signals, name));
    const fix = `${lacking.length > 0 ? `the case gives no ${lacking.map((name) => `signals.${name}`).join(" or ")}; ` : ""}${ifMeant}`;
    yield { path: [], message: `rule ${ruling.rule} decides only because it cannot be evaluated`, fix };
  }
}
