import type { Gate } from "../gate/gate.js";
import { isReversible, readParams, signalsFor } from "../policy/rules.js";
import { inScope, scopeOf } from "../policy/scope.js";
import type { SignalReadings } from "./checks/check.js";
import { grantProblem } from "./checks/grant.js";
import { type ActionQuery, authorityFor } from "./query.js";

/** Asks the signals' authorities, before the write. They are not asked about an action that is refused anyway. */
export async function readSignals(gate: Gate, query: ActionQuery): Promise<SignalReadings | undefined> {
  const { agent, operation, target } = query.action;
  const now = gate.clock();
  if (!gate.policies.mayReadSignals(operation) || grantProblem(query, now)) return undefined;
  const { sql } = gate.ledger;
  const { authority, policyId = "" } = await authorityFor(sql, gate, query, now);
  const policy = authority && (await gate.policies.current(sql, policyId))?.policy;
  if (!authority || !policy || !inScope(scopeOf(policy.tiers, authority.tier), operation)) return undefined;
  if (policy.operation(operation).refused) return undefined;
  const read = readParams(policy, operation, query.action.params);
  if ("detail" in read) return undefined;
  const subject = { agent, operation, target, params: read.params };
  const use = { reversible: isReversible(policy, operation) };
  return { policy, signals: await gate.signals.resolve(policy.signals, signalsFor(policy, operation), subject, use) };
}
