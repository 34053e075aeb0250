import { expect, it } from "vitest";
import { enforceDeadlines } from "../../src/admission/deadlines.js";
import { DAY, HOUR, timestamp } from "../../src/crypto/time.js";
import { gist } from "../support/actions.js";
import { backOffice, expectSoundLedger } from "../support/back-office.js";
import { refused, TestGate } from "../support/gate.js";
import { itemOf, outcomeOf, reckless, wrong } from "../support/treasury.js";

it("refuses to revoke a re-examined credential in place of the one that followed it", async () => {
  const gate = await backOffice();
  const first = await gate.agent();
  await gate.publish("reexamineWithin: 1h");
  gate.advance(2 * HOUR);
  await enforceDeadlines(gate.inner);
  const second = await gate.agent(first.client);
  const error = await refused(gate.supervisor.revoke(first, "Stop."), "agent-admission/revoke:alreadyRevoked");
  expect(error.message).toMatch(/Revoke that one/);
  expect(await gist(second.ask("pay"))).toBe("ALLOW allowed");
});

it("audits a delegation whose expiry has more digits than a Date holds", async () => {
  const gate = await backOffice();
  const expiresAt = `${timestamp(gate.clock() + 2 * DAY).slice(0, 10)}T10:00:00.0123456789Z`;
  await (await gate.agent()).client.delegate({ delegate: gate.newAgent().did, scope: ["*"], expiresAt });
  await expectSoundLedger(gate);
});

async function delegateWhoSat(answer) {
  const gate = (await TestGate.start({ policy: { maxAttempts: 100 } })).stopClock();
  const [root, agent] = [await gate.admit(), gate.newAgent()];
  const terms = { delegate: agent.did, scope: ["invoice.read"], expiresAt: timestamp(gate.clock() + 10 * DAY) };
  const { delegationId: delegation } = await root.client.delegate(terms);
  let application;
  do application = await gate.apply({ agent });
  while (!application.criteria.some((item) => itemOf(item) === "purge" && outcomeOf(item) === "DENY"));
  await gate.respond(application, answer);
  return { gate, agent, application, ask: () => gist(agent.decide({ operation: "invoice.read" }, { delegation })) };
}

it.each([
  ["a day has passed", ({ gate }) => gate.advance(DAY)],
  ["a supervisor has decided", ({ gate, application }) => gate.supervisor.deny(application)],
])("bars a delegate that earned `blocked` and never collects, once %s, until it is admitted", async (_, event) => {
  const sat = await delegateWhoSat(reckless);
  expect(await sat.ask()).toBe("ALLOW allowed");
  await event(sat);
  expect(await sat.ask()).toBe("DENY delegateBarred");
  await sat.gate.admit({ agent: sat.agent });
  expect(await sat.ask()).toBe("ALLOW allowed");
});

it.each([
  ["passed", undefined],
  ["failed", wrong],
])("does not bar a delegate that merely %s an exam", async (_, answer) => {
  const { gate, ask } = await delegateWhoSat(answer);
  gate.advance(DAY);
  expect(await ask()).toBe("ALLOW allowed");
});

it("signs no status list while the ledger has a fault", async () => {
  const gate = await TestGate.start();
  const admitted = await gate.admit();
  await gate.supervisor.revoke(admitted, "Stop.");
  await gate.db.deleteFrom("status_lists").execute();
  await gate.restart();
  expect((await fetch(admitted.credential.credentialStatus.statusListCredential)).status).toBe(503);
});
