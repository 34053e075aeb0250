import type { Query } from "../gate/handler.js";
import { isParam, nameOf } from "../policy/cel/syntax.js";
import type { Policy } from "../policy/policy.js";
import { inScope } from "../policy/scope.js";
import type { ScopeResponse } from "../protocol/payloads.js";
import { keysInChain } from "../standing/agent-authority.js";
import { scopeInForce } from "../standing/scope-in-force.js";
import { findSuspension } from "../standing/suspensions.js";
import { authorityFor } from "./query.js";

export const scope: Query<"scope"> = {
  async answer({ payload, sender = "" }, gate) {
    const { sql } = gate.ledger;
    const { agent, policy: named, delegation, operations } = payload;
    const query = { caller: sender, agent, policy: named, delegation };
    const { policyId, authority, chain } = await authorityFor(sql, gate, query, gate.clock());
    const held = policyId === undefined ? undefined : await gate.policies.current(sql, policyId);
    if (!authority || !held) return { active: false, covered: [] };

    const { policy } = held;
    const entries = await scopeInForce(sql, gate, policy, authority, chain);
    return {
      active: !(await findSuspension(sql, policy.id, keysInChain(agent, chain))),
      covered: [...new Set(operations)]
        .filter((name) => inScope(entries, name) && !policy.operation(name).refused)
        .map((name) => termsOf(policy, name)),
    };
  },
};

function termsOf(policy: Policy, operation: string): ScopeResponse["covered"][number] {
  const { reversible, idempotent, params } = policy.operation(operation);
  // A total over a pattern reads its parameters even from an operation that does not declare them.
  const read = [...policy.history.values()].flatMap((total) => (total.covers(operation) ? total.members : []));
  const schemas = [
    ...read.flatMap(({ variable }) => (isParam(variable) ? [[nameOf(variable), {}]] : [])),
    ...params.map(({ name, type }) => [name, type.schema]),
  ];
  return { operation, reversible, idempotent, params: Object.fromEntries(schemas) };
}
