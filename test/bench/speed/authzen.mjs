// One rule over HTTP: the gate's AuthZEN endpoint, beside Cerbos and OPA where their programs are given.
import assert from "node:assert/strict";
import { fileURLToPath } from "node:url";
import { TOKEN } from "./homes.mjs";
import { anyOf, ceremonies, newTally } from "./workloads.mjs";

export const ONE_RULE_POLICY = {
  folder: fileURLToPath(new URL("one-rule", import.meta.url)),
  policyRef: "one-rule/1.0",
  answer: () => "ALLOW",
};

const evaluation = ({ agent, operation, target, params }) => ({
  subject: { type: "agent", id: agent },
  action: { name: operation, properties: params },
  resource: { type: "invoice", id: target },
});

/** How each server is asked, on its own usual route, and whether it allowed. */
const GATE = {
  path: "/access/v1/evaluation",
  headers: { authorization: `Bearer ${TOKEN}` },
  bodyOf: evaluation,
  isAllowed: ({ decision }) => decision,
};
const CERBOS = {
  path: "/api/check/resources",
  bodyOf: ({ agent, operation, target, params }) => ({
    principal: { id: agent, roles: ["agent"] },
    resources: [{ actions: [operation], resource: { kind: "invoice", id: target, attr: params } }],
  }),
  isAllowed: ({ results }) => Object.values(results[0].actions)[0] === "EFFECT_ALLOW",
};
const OPA = {
  path: "/v1/data/payments/allow",
  bodyOf: (action) => ({ input: evaluation(action) }),
  isAllowed: ({ result }) => result,
};

export async function authzenRows(gate, { cerbos, opa }, requests) {
  const agents = await ceremonies(gate, newTally(), 100, gate.policy);

  async function row(server, { path, headers, bodyOf, isAllowed }, operation) {
    const ask = async (tally, length, amount) => {
      const actionAt = (i) => ({ agent: anyOf(agents).did, operation, target: `invoice-${i}`, params: { amount } });
      const bodies = Array.from({ length }, (_, i) => bodyOf(actionAt(i)));
      return (await server.post(path, bodies, tally, headers)).map(isAllowed);
    };
    assert.deepEqual(await ask(newTally(), 1, 1001), [false], "the rule must be in force");
    return async (tally) => assert((await ask(tally, requests, 120)).every((allowed) => allowed === true));
  }

  return {
    AuthZEN: await row(gate, GATE, "payment.quote"),
    "AuthZEN, costly": await row(gate, GATE, "payment.release"),
    ...(cerbos && { Cerbos: await row(cerbos, CERBOS, "payment.quote") }),
    ...(opa && { OPA: await row(opa, OPA, "payment.quote") }),
  };
}
