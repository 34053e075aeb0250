import { beforeAll, expect, it } from "vitest";
import { DAY, HOUR, timestamp } from "../../src/crypto/time.js";
import { chainFrom } from "../../src/standing/agent-authority.js";
import { gist, pay, read } from "../support/actions.js";
import { refused, TestGate } from "../support/gate.js";
import { HELD_OUT, wrongOn } from "../support/treasury.js";

const code = (name) => `authority/delegate:${name}`;
let gate;
beforeAll(async () => {
  gate = await TestGate.prepare();
  gate.writePolicy({ id: "second" });
  await gate.serve();
});

async function delegate(from, terms = {}, client = gate.newAgent()) {
  const expiresAt = from.expiresAt ?? timestamp(gate.clock() + HOUR);
  const { delegationId } = await from.client.delegate({
    delegate: client.did,
    scope: ["payment.*"],
    expiresAt,
    parent: from.delegation,
    ...terms,
  });
  return { client, agent: client.did, delegation: delegationId, expiresAt };
}

const tries = ({ client, delegation }, action) => gist(client.decide(action, { delegation }));

async function chain() {
  const root = await gate.admit();
  const middle = await delegate(root);
  return { root, middle, leaf: await delegate(middle, { scope: ["payment.release"] }) };
}

it("lets a delegate act at the root's tier, within its own scope and the same rules", async () => {
  const { middle, leaf } = await chain();
  const refund = ({ agent }) => ({ agent, operation: "payment.refund", params: { amount: 1 } });
  expect(await tries(leaf, pay(leaf, 1))).toBe("ALLOW allowed");
  expect(await tries(leaf, pay(leaf, 6000))).toBe("ESCALATE rule");
  expect([await tries(middle, refund(middle)), await tries(leaf, refund(leaf)), await tries(leaf, read(leaf))]).toEqual(
    ["ALLOW allowed", "DENY outOfScope", "DENY outOfScope"],
  );
  expect(await tries({ ...leaf, delegation: middle.delegation }, pay(leaf, 1))).toBe("DENY delegationUnknown");
  expect(await tries({ client: leaf.client }, pay(leaf, 1))).toBe("DENY notAdmitted");
});

it("never widens, outlasts or goes deeper than allowed", async () => {
  const { root, middle, leaf } = await chain();
  await refused(delegate(root, { scope: ["*"] }), code("scopeWidened"));
  await refused(delegate(middle, { scope: ["invoice.read"] }), code("scopeWidened"));
  await refused(delegate(root, { expiresAt: timestamp(gate.clock() + 31 * DAY) }), code("outlastsParent"));
  await refused(delegate(middle, { expiresAt: timestamp(gate.clock() + 2 * HOUR) }), code("outlastsParent"));
  await refused(delegate(root, { expiresAt: timestamp(gate.clock() - 1) }), code("alreadyExpired"));
  await refused(delegate(leaf, { scope: ["payment.release"] }), code("tooDeep"));
  await gate.admit({ agent: root.client, policy: "second" });
  await refused(delegate(root), code("policyRequired"));
});

it("is no way in for the sandboxed or the revoked", async () => {
  const { root, middle, leaf } = await chain();
  const sandboxed = await gate.admit({ answer: wrongOn(HELD_OUT) });
  for (const client of [sandboxed.client, root.client, gate.supervisor, { did: "nobody" }]) {
    await refused(delegate(middle, {}, client), code("delegateIneligible"));
  }
  for (const from of [sandboxed, { client: gate.newAgent() }, { ...middle, client: leaf.client }]) {
    await refused(delegate(from, { scope: ["sandbox.run"] }), "permissionDenied");
  }
  await gate.supervisor.revoke(await gate.admit({ agent: middle.client }), "Ended.");
  expect([await tries(middle, pay(middle, 1)), await tries(leaf, pay(leaf, 1))]).toEqual(
    Array(2).fill("DENY delegateBarred"),
  );
});

it("bars a delegate only under the policy that revoked it", async () => {
  const elsewhere = await gate.admit({ policy: "second" });
  await gate.supervisor.revoke(elsewhere, "Ended.");
  const helper = await delegate(await gate.admit(), {}, elsewhere.client);
  expect(await tries(helper, pay(helper, 1))).toBe("ALLOW allowed");
});

it("ends the whole chain with its root's credential, for good", async () => {
  const { root, leaf } = await chain();
  await gate.supervisor.revoke(root, "Ended.");
  await gate.admit({ agent: root.client });
  expect(await tries(leaf, pay(leaf, 1))).toBe("DENY delegatorNotAdmitted");
});

it("is withdrawn by its delegator or a supervisor, with all that came from it", async () => {
  const { root, middle, leaf } = await chain();
  const { grant } = await leaf.client.decide(pay(leaf, 1), { delegation: leaf.delegation });
  await refused(leaf.client.withdraw(middle.delegation), "permissionDenied");
  await refused(root.client.withdraw("del-none"), "authority/withdraw:unknownDelegation");
  expect(await root.client.withdraw(middle.delegation)).toEqual(
    await gate.supervisor.withdrawDelegation(middle.delegation),
  );
  expect(await gist(gate.relyingParty.redeem(grant, pay(leaf, 1)))).toBe("DENY delegationWithdrawn");
});

it("cannot be passed on once it is withdrawn", async () => {
  const root = await gate.admit();
  const middle = await delegate(root);
  await root.client.withdraw(middle.delegation);
  await refused(delegate(middle), "permissionDenied");
});

it("follows no cycle in damaged rows", async () => {
  const { delegation: id } = await delegate(await gate.admit());
  const { sql } = gate.inner.ledger;
  const ownParent = { ...(await sql.find("delegations", { id })), parent_id: id };
  expect(await chainFrom(sql, ownParent)).toEqual([ownParent]);
});

it("ends when its time is up, or the policy no longer allows its depth", async () => {
  const { middle, leaf } = await chain();
  gate.writePolicy({ version: "1.1", delegationDepth: 1 });
  await gate.restart();
  expect([await tries(middle, pay(middle, 1)), await tries(leaf, pay(leaf, 1))]).toEqual([
    "ALLOW allowed",
    "DENY delegationTooDeep",
  ]);
  gate.advance(HOUR);
  expect(await tries(middle, pay(middle, 1))).toBe("DENY delegationExpired");
});
