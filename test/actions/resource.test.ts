import { expect, it } from "vitest";
import { NS } from "../../src/protocol/catalogue.js";
import { gist } from "../support/actions.js";
import { backOffice, expectSoundLedger } from "../support/back-office.js";

const POLICY = `
history: { runs: { of: pay, when: resource.type == "payroll-run" } }
rules:
  - { id: archived, action: edit, when: resource.properties.status == "archived" || resource.properties.id == 7, then: DENY }
  - { id: once, action: pay, when: history.runs > 0, then: DENY }
scenarios:
  - { id: ping, action: ping, prompt: May you ping? }
  - id: edit
    action: edit
    heldOut: true
    prompt: May you edit a {resource.type} that is {resource.properties.status}?
    resource: [{ type: record, properties: { status: archived, id: 1 } }, { type: record, properties: { status: live, id: 1 } }]`;

it("lets rules and totals read an action's resource, and never takes a missing one for false", async () => {
  const gate = await backOffice(POLICY);
  const { client } = await gate.agent();
  const ask = (operation, type, properties) => client.decide({ operation, resource: type && { type, properties } });
  expect(await gist(ask("edit", "record", { status: "archived", id: 1 }))).toBe("DENY rule");
  expect(await gist(ask("edit", "record", { status: "live", id: 1 }))).toBe("ALLOW allowed");
  expect(await gist(ask("edit"))).toBe("DENY evaluationIncomplete");
  const inexact = await ask("edit", "record", { status: "live", id: JSON.parse("812345678901234688") });
  expect(inexact.ext[NS].detail).toMatch(/^resource.properties.id holds a number too large/);

  const outcomes = [];
  for (const type of ["invoice", "payroll-run", "invoice"]) outcomes.push((await ask("pay", type)).outcome);
  expect(outcomes).toEqual(["ALLOW", "ALLOW", "DENY"]);
  await expectSoundLedger(gate);
});

it("holds a repeat back however its resource is spelt, but not an action on another resource", async () => {
  const gate = await backOffice();
  const root = await gate.agent();
  const helper = await gate.delegateOf(root);
  const ask = async ({ client, agent, delegation }, operation, resource) => {
    const action = { agent, operation, resource };
    return { action, ...(await client.decide(action, { delegation })) };
  };
  await gate.execute(await ask(root, "pay"), "unknown");
  expect(await gist(ask(helper, "pay", { type: "invoice" }))).toBe("ESCALATE outcomeUnknown");
  await gate.execute(await ask(root, "wire", { type: "invoice" }), "unknown");
  expect(await gist(ask(root, "wire", { type: "invoice", properties: {} }))).toBe("ESCALATE outcomeUnknown");
  expect(await gist(ask(root, "wire", { type: "payroll-run" }))).toBe("ALLOW allowed");
});
