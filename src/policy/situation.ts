import type { Bindings } from "./cel/evaluation.js";
import { inexactMember } from "./cel/exactness.js";
import { parseExact } from "./cel/numbers.js";
import type { Variable } from "./cel/syntax.js";
import { Instant } from "./cel/time.js";
import type { Value } from "./cel/values.js";
import type { Params, Resource } from "./params.js";
import type { Policy, SignalValue } from "./policy.js";

/** An action, and all that is known when it is decided. A rule that needs what is left out cannot be evaluated. */
export interface Situation {
  operation: string;
  target?: string;
  resource?: Resource;
  /** As the caller sent them. */
  params?: Params;
  tier: number;
  /** A delegate's scope. The tier's scope must hold as well. */
  scope?: readonly string[];
  /** Only the signals that are established. */
  signals: ReadonlyMap<string, SignalValue>;
  agent?: string;
  /** In milliseconds. */
  now?: number;
  /** Each total so far, as a number or decimal text. */
  history?: ReadonlyMap<string, string | number>;
}

/** The variables that an operation's rules may read. `params` has been through `readParams`. */
export function bindingsOf(policy: Policy, situation: Situation, params: Params): Bindings {
  const { target, resource, tier, agent, now, signals, history } = situation;
  const operation = policy.operation(situation.operation);
  const bindings = new Map<Variable, Value | undefined>();
  const bindIfKnown = (variable: Variable, value: Value | undefined): unknown =>
    value !== undefined && bindings.set(variable, value);

  bindings.set("operation", situation.operation).set("tier", tier);
  bindIfKnown("target", target);
  bindIfKnown("resource", resource as Value | undefined);
  bindIfKnown("agent", agent);
  bindIfKnown("now", now === undefined ? undefined : Instant.fromMillis(now));
  for (const { name, variable } of operation.params) {
    bindings.set(variable, Object.hasOwn(params, name) ? (params[name] as Value) : undefined);
  }
  for (const name of operation.signals) {
    const [variable, value] = [`signals.${name}`, signals.get(name)];
    if (value === undefined || inexactMember(operation.members, (each) => each === variable && value)) continue;
    bindIfKnown(variable, policy.signals.get(name)?.read(value));
  }
  for (const name of operation.history) bindIfKnown(`history.${name}`, parseExact(String(history?.get(name))));
  return bindings;
}
