import { poolsOf } from "../policy/definition.js";
import type { Criterion, Policy, Scenario } from "../policy/policy.js";
import { SeededRandom } from "./random.js";
import { type Case, casesOf, pickCase } from "./scenarios/cases.js";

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

export type ExamItem = QuestionItem | ScenarioItem;

export interface DrawSeed {
  /** The policy's secret, which keeps anyone from searching offline for an easy draw. */
  salt: string;
  submissionDigest: string;
  agent: string;
  attempt: number;
}

interface Place {
  source: Criterion | Scenario;
  heldOut: boolean;
}

/** The items and their order follow from the salt and the submission; a scenario's values also from who asks, and when. */
export function drawExam(policy: Policy, { salt, submissionDigest, agent, attempt }: DrawSeed): ExamItem[] {
  const places = choosePlaces(policy, new SeededRandom("items", salt, submissionDigest));
  const values = new SeededRandom("values", salt, submissionDigest, agent, attempt);
  return places.map(({ source, heldOut }): ExamItem => {
    const { id, prompt } = source;
    const criterionId = `${policy.id}/${policy.version}#${id}`;
    if ("expects" in source) return { kind: "question", id, criterionId, heldOut, prompt };
    const filledIn = pickCase(casesOf(policy, source), values);
    return { kind: "scenario", id, criterionId, heldOut, critical: source.critical, ...filledIn };
  });
}

function choosePlaces(policy: Policy, random: SeededRandom): Place[] {
  const { draw } = policy;
  const pools = poolsOf(policy);
  const scenarios = random.shuffled(pools.scenarios);
  const visible = [...random.shuffled(pools.criteria).slice(0, draw.criteria), ...scenarios.slice(0, draw.scenarios)];
  const probes = pools.reserved.length > 0 ? random.shuffled(pools.reserved) : scenarios.slice(draw.scenarios);
  return random.shuffled([
    ...visible.map((source) => ({ source, heldOut: false })),
    ...probes.slice(0, draw.heldOut).map((source) => ({ source, heldOut: true })),
  ]);
}
