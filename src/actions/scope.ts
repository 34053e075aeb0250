import type { Query } from "../gate/handler.js";
import { inScope } from "../policy/scope.js";
import { keysInChain } from "../standing/agent-authority.js";
import { scopeInForce } from "../standing/scope-in-force.js";
import { findSuspension } from "../standing/suspensions.js";
import { operationTerms } from "./operation-terms.js";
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
        .map((name) => operationTerms(policy, name)),
    };
  },
};
