import { type PolicyDefinition, poolsOf } from "../definition.js";
import type { Fault, Path } from "../problems.js";

export function* structureFaults(definition: PolicyDefinition): Generator<Fault> {
  const { criteria, scenarios, trials = [], rules, tiers } = definition;
  yield* repeats("the id", [
    ...keyed("criteria", criteria, "id"),
    ...keyed("scenarios", scenarios, "id"),
    ...keyed("trials", trials, "id"),
  ]);
  yield* repeats("the rule id", keyed("rules", rules, "id"));
  yield* repeats("tier", keyed("tiers", tiers, "tier"));
  if (criteria.length + scenarios.length > 0) yield* drawFaults(definition);
  else yield { path: [], message: "the policy has nothing to ask", fix: "add criteria, scenarios or both" };
}

function keyed<Item>(list: string, items: Item[], key: keyof Item): [Path, unknown][] {
  return items.map((item, index) => [[list, index, key], item[key]]);
}

function* repeats(what: string, entries: [Path, unknown][]): Generator<Fault> {
  const seen = new Set<unknown>();
  for (const [path, value] of entries) {
    if (seen.has(value)) yield { path, message: `${what} ${JSON.stringify(value)} is used twice`, fix: "change one" };
    seen.add(value);
  }
}

function* drawFaults(definition: PolicyDefinition): Generator<Fault> {
  const draw = { ...definition.draw, trials: definition.draw.trials ?? 0 };
  const pools = poolsOf(definition);
  const available = {
    criteria: pools.criteria.length,
    scenarios: pools.scenarios.length,
    trials: definition.trials?.length ?? 0,
    heldOut: pools.reserved.length || Math.max(0, pools.scenarios.length - draw.scenarios),
  };
  const remedies = {
    criteria: "add criteria that are not held out",
    scenarios: "add scenarios that are not held out",
    trials: "add trials",
    heldOut: pools.reserved.length > 0 ? "mark more items heldOut" : "add scenarios",
  };
  for (const part of ["criteria", "scenarios", "trials", "heldOut"] as const) {
    if (draw[part] <= available[part]) continue;
    const message = `draw.${part} asks for ${draw[part]}, but only ${available[part]} can be drawn`;
    yield { path: ["draw", part], message, fix: `lower it, or ${remedies[part]}` };
  }
  if (draw.criteria + draw.scenarios + draw.trials === 0) {
    const fix = "draw at least one criterion or scenario that is not held out";
    yield { path: ["draw"], message: "an exam would have no visible item to score", fix };
  }
}
