import type { PolicyDefinition } from "./definition.js";
import { compileHistory, type Total } from "./history.js";
import { indexOperations, type Operation } from "./operations.js";
import { compileSignals, type Signal } from "./signals.js";

export type { Draw, PolicyDefinition, Scenario } from "./definition.js";
export type { Criterion } from "./schema.js";
export type { Signal, SignalValue } from "./signals.js";

export interface Policy extends Omit<PolicyDefinition, "signals" | "history"> {
  definition: PolicyDefinition;
  signals: ReadonlyMap<string, Signal>;
  history: ReadonlyMap<string, Total>;
  operation(name: string): Operation;
}

/** Makes a definition ready to use. The definition must have come from `loadPolicy`, now or before it was stored. */
export function compilePolicy(definition: PolicyDefinition): Policy {
  const operation = indexOperations(definition);
  const history = compileHistory(definition, (name) => operation(name).params);
  return { ...definition, definition, signals: compileSignals(definition), history, operation };
}
