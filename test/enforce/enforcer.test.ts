import { setTimeout as sleep } from "node:timers/promises";
import { expect, it } from "vitest";
import { SECOND } from "../../src/crypto/time.js";
import { Enforcer } from "../../src/enforce/enforcer.js";
import { backOffice } from "../support/back-office.js";

const enforcerOn = (connection) =>
  new Enforcer({ asker: connection, redeemer: connection, runLimit: 30 * SECOND, waitLimit: SECOND, onError() {} });

it("goes on after the gate has finally refused its report of an unknown outcome", async () => {
  const gate = await backOffice();
  const action = { agent: (await gate.agent()).agent, operation: "pay" };
  const enforcer = enforcerOn(gate.relyingParty.connection);
  const permit = await enforcer.authorize({ action });
  await gate.report(permit, "succeeded");
  await permit.finish("unknown");
  expect((await enforcer.authorize({ action })).decisionId).toMatch(/^dec-/);
  await enforcer.idle();
});

it("has a prerequisite's success recorded before the agent's next decision", async () => {
  const gate = await backOffice(`
history: { looked: { of: look, counting: succeeded } }
rules: [{ id: look-first, action: refund, when: history.looked == 0, then: DENY }]`);
  const { agent } = await gate.agent();
  const { connection } = gate.relyingParty;
  const send = connection.send.bind(connection);
  connection.send = (task, ...rest) => sleep(task === "report" ? 200 : 0).then(() => send(task, ...rest));
  const enforcer = enforcerOn(connection);
  void (await enforcer.authorize({ action: { agent, operation: "look" } })).finish("succeeded");
  expect((await enforcer.authorize({ action: { agent, operation: "refund" } })).decisionId).toMatch(/^dec-/);
  await enforcer.idle();
});
