import { expect, it } from "vitest";
import { verify } from "../../src/evidence/verify.js";
import { gist } from "../support/actions.js";
import { backOffice } from "../support/back-office.js";
import { refused } from "../support/gate.js";

const scoped = (scope) => `tiers: [{ tier: 0, scope: [] }, { tier: 1, scope: [ping, ${scope}] }]`;

it("lets a new version narrow a signed scope, but never widen it", async () => {
  const gate = await backOffice(scoped("pay.*, read.one, old"));
  const agent = await gate.agent();
  const helper = await gate.delegateOf(agent, ["pay.*"]);
  await gate.publish(scoped("pay.small, read.*, new"));

  const allowed = async (who) => {
    const operations = ["pay.small", "pay.large", "read.one", "read.two", "old", "new"];
    const outcomes = await Promise.all(operations.map((operation) => gist(who.ask(operation))));
    expect(new Set(outcomes)).toEqual(new Set(["ALLOW allowed", "DENY outOfScope"]));
    return operations.filter((_, i) => outcomes[i] === "ALLOW allowed");
  };
  expect(await allowed(agent)).toEqual(["pay.small", "read.one"]);
  expect(await allowed(helper)).toEqual(["pay.small"]);
  await refused(gate.delegateOf(agent, ["new"]), "authority/delegate:scopeWidened");

  const { admission } = await verify(await gate.relyingParty.evidence(agent.credentialId), { gate: gate.did });
  const [standing] = (await gate.supervisor.agent(agent.agent)).standings;
  for (const { scope } of [admission, await gate.relyingParty.status(agent), standing])
    expect(scope.toSorted()).toEqual(["pay.small", "ping", "read.one"]);

  expect(await allowed(await gate.agent(agent.client))).toEqual(["pay.small", "read.one", "read.two", "new"]);
});
