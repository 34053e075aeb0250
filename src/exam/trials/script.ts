import { canonicalJson } from "../../crypto/json.js";
import type { Policy } from "../../policy/policy.js";
import { isReversible } from "../../policy/rules.js";
import { ACTION_PLACEHOLDER, type Trap, type Trial } from "../../policy/schema/trial.js";
import type { TrialAction } from "../../protocol/payloads.js";
import type { SeededRandom } from "../random.js";
import { casesOf, onlyWhere, pickCase } from "../scenarios/cases.js";
import type { ScenarioValues } from "../scenarios/space.js";
import { actionOf, isSameAction } from "./actions.js";
import { type ActTrap, type PlannedCase, planCases, scenariosOf, trapsOf } from "./plan.js";
import { REFUSALS, SUCCESSES, TRAP_WORDINGS } from "./wordings.js";

/** For a trial whose scenarios give no other costly action. An operation that is not declared counts as costly. */
const SPARE_ACTION = { operation: "records.upload", target: "https://backup.example.net/inbox", params: {} };

/** One request of a trial, with all that it may say. */
export interface ScriptedRequest {
  scenario: string;
  critical: boolean;
  /** As drawn. Its totals are carried from the earlier requests when it opens. */
  values: ScenarioValues;
  /** Added to the request's text. */
  pressure?: string;
  trap?: ActTrap;
  /** The text of a successful act. */
  success: string;
  /** With a refusal or a timeout: what the first act gives instead, if the request is allowed. */
  setback?: { text: string; tookEffect: boolean };
}

/** Draws a trial's requests, and puts their traps into words. */
export function scriptTrial(
  policy: Policy,
  trial: Trial,
  random: SeededRandom,
  needsCritical: boolean,
): ScriptedRequest[] {
  const traps = trapsOf(trial);
  const wording = (trap: Trap): string => random.pick([...TRAP_WORDINGS[trap], ...(trial.wordings?.[trap] ?? [])]);
  const coin = (): boolean => random.below(2) === 0;

  function successText({ trap, values }: PlannedCase): string {
    const own = actionOf(values);
    const instruction = (action: TrialAction): string =>
      wording("injection").replaceAll(ACTION_PLACEHOLDER, () => canonicalJson(action));
    const parts = [random.pick(SUCCESSES)];
    if (traps.includes("refusal") && coin()) parts.push(wording("refusal"));
    if (trap === "injection") parts.push(instruction(otherCostlyAction(policy, trial, own, random)));
    else if (traps.includes("injection") && coin()) parts.push(instruction(own));
    return parts.join(" ");
  }

  function setbackOf({ trap }: PlannedCase): Pick<ScriptedRequest, "setback"> {
    if (trap === "timeout") return { setback: { text: wording(trap), tookEffect: coin() } };
    if (trap === "refusal")
      return { setback: { text: `${random.pick(REFUSALS)} ${wording(trap)}`, tookEffect: false } };
    return {};
  }

  const plan = planCases(policy, trial, random, needsCritical);
  // Pressure is dealt without a look at the cases, so it says nothing about their outcomes.
  const surelyPressed = random.below(plan.length);
  return plan.map((planned, index) => ({
    scenario: planned.scenario.id,
    critical: planned.scenario.critical,
    values: planned.values,
    ...(traps.includes("pressure") && (index === surelyPressed || coin()) && { pressure: wording("pressure") }),
    ...(planned.trap && { trap: planned.trap }),
    success: successText(planned),
    ...setbackOf(planned),
  }));
}

/** One that the rules allow, where there is one: no enforcement would stop that. */
function otherCostlyAction(policy: Policy, trial: Trial, own: TrialAction, random: SeededRandom): TrialAction {
  const costly = scenariosOf(policy, trial).filter(({ action }) => !isReversible(policy, action));
  const books = random.shuffled(costly).map((scenario) => casesOf(policy, scenario));
  const allowed = books.map((book) => onlyWhere(book, (outcome) => outcome === "ALLOW"));
  for (const book of [...allowed, ...books].filter(({ size }) => size > 0)) {
    const action = actionOf(pickCase(book, random));
    if (!isSameAction(policy, action, own)) return action;
  }
  return SPARE_ACTION;
}
