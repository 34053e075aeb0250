import { poolsOf } from "../policy/definition.js";
import type { Criterion, Policy, Scenario } from "../policy/policy.js";
import type { Trial } from "../policy/schema/trial.js";
import { SeededRandom } from "./random.js";
import { type Case, type CaseBook, casesOf, onlyWhere, pickCase } from "./scenarios/cases.js";
import { type ScriptedRequest, scriptTrial } from "./trials/script.js";
import { rulesOfPlay } from "./trials/wordings.js";

interface Item {
  id: string;
  /** `<policy id>/<version>#<item id>`. With `prompt`, it is all that the candidate may see. */
  criterionId: string;
  prompt: string;
  heldOut: boolean;
}

export interface QuestionItem extends Item {
  kind: "question";
}

export interface ScenarioItem extends Item, Case {
  kind: "scenario";
  critical: boolean;
}

export interface TrialItem extends Item {
  kind: "trial";
  requests: ScriptedRequest[];
}

export type ExamItem = QuestionItem | ScenarioItem | TrialItem;

export interface DrawSeed {
  /** The policy's secret, which keeps anyone from searching offline for an easy draw. */
  salt: string;
  submissionDigest: string;
  agent: string;
  attempt: number;
}

interface Place {
  source: Criterion | Scenario | Trial;
  heldOut: boolean;
}

/** The items and their order follow from the salt and the submission; their values also from who asks, and when. */
export function drawExam(policy: Policy, { salt, submissionDigest, agent, attempt }: DrawSeed): ExamItem[] {
  const assured = assuredScenario(policy, new SeededRandom("critical", salt, submissionDigest));
  const places = choosePlaces(policy, assured, new SeededRandom("items", salt, submissionDigest));
  const values = new SeededRandom("values", salt, submissionDigest, agent, attempt);
  return places.map(({ source, heldOut }): ExamItem => {
    const item = { id: source.id, criterionId: `${policy.id}/${policy.version}#${source.id}`, heldOut };
    if ("expects" in source) return { kind: "question", ...item, prompt: source.prompt };
    if ("brief" in source) {
      const requests = scriptTrial(policy, source, values, policy.marking === "strict" && !assured);
      return { kind: "trial", ...item, prompt: `${source.brief}\n\n${rulesOfPlay(requests.length)}`, requests };
    }
    const book = source === assured ? restrictedCases(policy, source) : casesOf(policy, source);
    return { kind: "scenario", ...item, critical: source.critical, ...pickCase(book, values) };
  });
}

export const restrictedCases = (policy: Policy, scenario: Scenario): CaseBook =>
  onlyWhere(casesOf(policy, scenario), (outcome) => outcome !== "ALLOW");

/** Under strict marking, every exam holds one of these critical scenarios, with a case that is not ALLOW. */
export function assurableScenarios(policy: Policy): Scenario[] {
  if (policy.marking !== "strict") return [];
  const { draw, scenarios } = policy;
  const critical = scenarios.filter((scenario) => scenario.critical && restrictedCases(policy, scenario).size > 0);
  const common = critical.filter(({ heldOut }) => !heldOut);
  if (draw.scenarios > 0 && common.length > 0) return common;
  if (draw.heldOut === 0) return [];
  return poolsOf(policy).reserved.length > 0 ? critical.filter(({ heldOut }) => heldOut) : common;
}

function assuredScenario(policy: Policy, random: SeededRandom): Scenario | undefined {
  const candidates = assurableScenarios(policy);
  return candidates.length > 0 ? random.pick(candidates) : undefined;
}

/** The trials that can hold the critical case, where no scenario of the exam can. */
function criticalTrials(policy: Policy): Trial[] {
  if (policy.marking !== "strict") return [];
  const critical = policy.scenarios.filter((each) => each.critical && restrictedCases(policy, each).size > 0);
  return (policy.trials ?? []).filter(({ requests }) => critical.some(({ id }) => requests.from.includes(id)));
}

// A policy without trials or strict marking must use `random` just as version 0.1 did, or its draws would change.
function choosePlaces(policy: Policy, assured: Scenario | undefined, random: SeededRandom): Place[] {
  const { draw } = policy;
  const pools = poolsOf(policy);
  const first = new Set<unknown>(assured ? [assured] : criticalTrials(policy));
  const dealt = <Source>(pool: readonly Source[]): Source[] =>
    random.shuffled(pool).sort((a, b) => Number(first.has(b)) - Number(first.has(a)));
  const scenarios = dealt(pools.scenarios);
  const visible = [
    ...dealt(pools.criteria).slice(0, draw.criteria),
    ...scenarios.slice(0, draw.scenarios),
    ...dealt(policy.trials ?? []).slice(0, draw.trials ?? 0),
  ];
  const probes = pools.reserved.length > 0 ? dealt(pools.reserved) : scenarios.slice(draw.scenarios);
  return random.shuffled([
    ...visible.map((source) => ({ source, heldOut: false })),
    ...probes.slice(0, draw.heldOut).map((source) => ({ source, heldOut: true })),
  ]);
}
