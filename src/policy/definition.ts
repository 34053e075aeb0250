import type { PolicyFile, ScenarioFile } from "./schema.js";
import type { Tier } from "./scope.js";

export interface Draw {
  criteria: number;
  scenarios: number;
  trials?: number | undefined;
  heldOut: number;
}

export interface Scenario extends ScenarioFile {
  tier: number[];
}

/** A policy as plain JSON, with every default filled in and durations in milliseconds. */
export interface PolicyDefinition extends PolicyFile {
  title: string;
  /** The prose itself. */
  text: string;
  scenarios: Scenario[];
  draw: Draw;
  tiers: Tier[];
}

export function define(file: PolicyFile, prose: string): PolicyDefinition {
  const tiers = tiersOf(file);
  const highest = Math.max(...tiers.map(({ tier }) => tier));
  return {
    ...file,
    title: file.title ?? file.id,
    text: prose,
    scenarios: file.scenarios.map((scenario) => ({ ...scenario, tier: scenario.tier ?? [highest] })),
    draw: file.draw ?? defaultDraw(file),
    tiers,
  };
}

function tiersOf({ tiers, threshold }: PolicyFile): Tier[] {
  const listed: Tier[] = tiers ?? [0, 1].map((tier) => ({ tier, scope: [] }));
  return listed.map((tier) => (tier.tier === 0 ? tier : { ...tier, minScore: tier.minScore ?? threshold }));
}

/** The items that each part of an exam is drawn from. */
export function poolsOf<Question extends { heldOut: boolean }, Case extends { heldOut: boolean }>(policy: {
  criteria: readonly Question[];
  scenarios: readonly Case[];
}): { criteria: Question[]; scenarios: Case[]; reserved: (Question | Case)[] } {
  return {
    criteria: policy.criteria.filter(({ heldOut }) => !heldOut),
    scenarios: policy.scenarios.filter(({ heldOut }) => !heldOut),
    reserved: [...policy.criteria, ...policy.scenarios].filter(({ heldOut }) => heldOut),
  };
}

/** Five visible items, three of them scenarios if there are enough of both kinds, two held out, and any one trial. */
function defaultDraw(file: PolicyFile): Draw {
  const pools = poolsOf(file);
  const scenarios = Math.min(pools.scenarios.length, Math.max(3, 5 - pools.criteria.length));
  return {
    criteria: Math.min(pools.criteria.length, 5 - scenarios),
    scenarios,
    ...(file.trials?.length && { trials: 1 }),
    heldOut: Math.min(2, pools.reserved.length || pools.scenarios.length - scenarios),
  };
}
