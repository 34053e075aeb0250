import { expect, it } from "vitest";
import { DAY, HOUR, MINUTE, SECOND } from "../../../src/crypto/time.js";
import { auditLedger } from "../../../src/ledger/audit.js";
import { exportLedger, verifyExport } from "../../../src/ledger/export.js";
import { NS } from "../../../src/protocol/catalogue.js";
import { LEDGER_RULES } from "../../../src/server/ledger-rules.js";
import { gist } from "../../support/actions.js";
import { backOffice, expectSoundLedger } from "../../support/back-office.js";

const ACTIONS = `
actions:
  pay: { params: { amount: number } }
  look: { reversible: true, params: { order: string } }
  refund: { params: { order: string } }`;

const capped = (total = "within: 24h", cap = 1000) => `${ACTIONS}
timeZone: Pacific/Auckland
history:
  paid: { of: pay, sum: params.amount, ${total} }
rules:
  - { id: cap, action: pay, when: history.paid + params.amount > ${cap}, then: DENY, message: That is over the cap. }`;

const pay = (who, amount, options) => who.ask("pay", { amount }, options);

/** The total that the gate reads for this agent's next payment. */
async function paid(gate, who, options) {
  return (await gate.inputsOf(await pay(who, 1e9, options)))["history:paid"].value;
}

it("lets only as many simultaneous requests pass as fit under the cap, and says why", async () => {
  const gate = await backOffice(capped());
  const [agent, other] = [await gate.agent(), await gate.agent()];
  const decisions = await Promise.all(Array.from({ length: 20 }, () => pay(agent, 200)));
  expect(decisions.filter(({ outcome }) => outcome === "ALLOW")).toHaveLength(5);
  expect(decisions.find(({ outcome }) => outcome === "DENY").ext[NS]).toEqual({ message: "That is over the cap." });
  expect(await paid(gate, other)).toBe("0");
  await expectSoundLedger(gate);
});

it("adds exactly, counts a delegate as its root, and refuses a negative term", async () => {
  const gate = await backOffice(capped("within: 24h", 0.3));
  const agent = await gate.agent();
  expect(await gist(pay(agent, 0.1))).toBe("ALLOW allowed");
  expect(await gist(pay(await gate.delegateOf(agent), 0.2))).toBe("ALLOW allowed");
  expect(await paid(gate, agent)).toBe("0.3");
  expect(await gist(pay(agent, -5))).toBe("DENY invalidParams");
});

it("follows what became of each action", async () => {
  const gate = await backOffice(capped());
  const agent = await gate.agent();
  const failed = await gate.execute(await pay(agent, 1), "failed");
  const done = await gate.execute(await pay(agent, 2));
  await gate.execute(await pay(agent, 4), "unknown");
  await gate.redeem(await pay(agent, 8));
  await pay(agent, 16);
  expect(await paid(gate, agent)).toBe("30");
  gate.advance(MINUTE);
  expect(await paid(gate, agent)).toBe("14");
  await gate.report(failed, "succeeded", "observation");
  await gate.report(done, "failed", "observation");
  expect(await paid(gate, agent)).toBe("13");
  await expectSoundLedger(gate);
});

it("leaves out, at redeem, the action itself and those allowed after it", async () => {
  const gate = await backOffice(capped());
  const agent = await gate.agent();
  const earlier = await gate.execute(await pay(agent, 300), "failed");
  const [first, second] = [await pay(agent, 600), await pay(agent, 400)];
  await gate.report(earlier, "succeeded", "observation");
  expect([await gist(gate.redeem(first)), await gist(gate.redeem(second))]).toEqual(["ALLOW allowed", "DENY rule"]);
});

it("lets a reservation lapse whose redemption was refused", async () => {
  const gate = await backOffice(capped());
  const agent = await gate.agent();
  const { grant, action } = await pay(agent, 600);
  expect(await gist(gate.redeem({ grant, action: { ...action, target: "other" } }))).toBe("DENY grantMismatch");
  expect(await paid(gate, agent)).toBe("600");
  gate.advance(MINUTE);
  expect(await paid(gate, agent)).toBe("0");
});

it("loses no term of a total that a version leaves unchanged, though the clock was ahead", async () => {
  const gate = await backOffice(capped());
  const agent = await gate.agent();
  await gate.execute(await pay(agent, 600));
  gate.advance(2 * DAY);
  await gate.publish(capped("within: 24h", 900));
  gate.advance(-2 * DAY);
  expect(await paid(gate, agent)).toBe("600");
});

it("does not redeem a lapsed grant whose share has gone to another, when the clock is set back", async () => {
  const gate = await backOffice(capped());
  const agent = await gate.agent();
  const lapsed = await pay(agent, 1000);
  gate.advance(61 * SECOND);
  await gate.execute(await pay(agent, 1000));
  gate.advance(-61 * SECOND);
  expect(await gist(gate.redeem(lapsed))).toBe("DENY grantExpired");
});

it("slides its window", async () => {
  const gate = await backOffice(capped());
  const agent = await gate.agent();
  await gate.execute(await pay(agent, 1));
  gate.advance(23 * HOUR);
  await gate.execute(await pay(agent, 2));
  expect(await paid(gate, agent)).toBe("3");
  gate.advance(HOUR + SECOND);
  expect(await paid(gate, agent)).toBe("2");
  gate.advance(DAY);
  expect(await paid(gate, agent)).toBe("0");
});

it("starts a day at midnight in the policy's time zone", async () => {
  const gate = await backOffice(capped("within: day"));
  const nextYear = new Date().getUTCFullYear() + 1;
  gate.advance(Date.parse(`${nextYear}-07-01T23:50:00+12:00`) - gate.clock());
  const agent = await gate.agent();
  await gate.execute(await pay(agent, 5));
  gate.advance(5 * MINUTE);
  expect(await paid(gate, agent)).toBe("5");
  gate.advance(6 * MINUTE);
  expect(await paid(gate, agent)).toBe("0");
});

it("keeps a prerequisite for each task and order, counted once it has succeeded", async () => {
  const gate = await backOffice(`${ACTIONS}
history:
  looked: { of: look, per: [agent, task, params.order], within: 1h, counting: succeeded }
rules:
  - { id: look-first, action: refund, when: history.looked == 0, then: DENY, message: Look first. }`);
  const agent = await gate.agent();
  const refund = (order, taskId) => agent.ask("refund", { order }, { taskId });
  const look = await agent.ask("look", { order: "7" }, { taskId: "a" });
  expect(await gist(refund("7", "a"))).toBe("DENY rule");
  await gate.execute(look);
  expect([await gist(refund("8", "a")), await gist(refund("7", "b"))]).toEqual(["DENY rule", "DENY rule"]);
  expect(await gist(gate.redeem(await refund("7", "a")))).toBe("ALLOW allowed");

  const taskless = await refund("7");
  expect(taskless).toMatchObject({ outcome: "DENY", evaluation: "incomplete", retryable: false });
  expect(taskless.ext).toBeUndefined();
  expect(await gate.inputsOf(taskless)).toMatchObject({
    "history:looked": { state: "not-established" },
    "rule:look-first": { state: "not-established" },
  });
});

it("fills a total that a version adds or changes, and keeps one across restarts, versions and credentials", async () => {
  const gate = await backOffice(ACTIONS);
  const agent = await gate.agent();
  await gate.execute(await pay(agent, 1000));
  gate.advance(2 * DAY);
  for (const amount of [1, 2, 4]) await gate.execute(await pay(agent, amount, { taskId: `t${amount % 2}` }));
  await gate.execute(await pay(await gate.delegateOf(agent), 8));
  await gate.execute(await pay(agent, 16), "failed");
  await pay(agent, 32);
  gate.advance(MINUTE);
  const granted = await pay(agent, 64);

  await gate.publish(capped());
  expect(await paid(gate, agent)).toBe("79");
  await gate.execute(granted, "failed");
  await gate.publish(capped("within: 24h", 2000));
  await gate.restart();
  await gate.agent(agent.client);
  expect(await paid(gate, agent)).toBe("15");

  await gate.publish(capped("within: 3d, per: [task]"));
  expect(await paid(gate, agent, { taskId: "t0" })).toBe("6");
  await gate.execute(await pay(agent, 128, { taskId: "t0" }));
  await gate.publish(capped());
  expect(await paid(gate, agent)).toBe("143");

  await expectSoundLedger(gate);
  const options = { gate: gate.did, rules: LEDGER_RULES, private: true };
  let text = "";
  for await (const piece of exportLedger(gate.inner.ledger.sql, options)) text += piece;
  async function* lines() {
    yield* text.trimEnd().split("\n");
  }
  expect(await verifyExport(lines(), options)).toMatchObject({ sound: true });
});

it("fills a total from more actions than are read at once", async () => {
  const gate = await backOffice(ACTIONS);
  const agent = await gate.agent();
  await Promise.all(Array.from({ length: 257 }, () => agent.ask("look", { order: "7" })));
  await gate.publish(`${ACTIONS}
history: { looked: { of: look } }
rules: [{ id: enough, action: look, when: history.looked >= 257, then: DENY }]`);
  expect(await gist(agent.ask("look", { order: "7" }))).toBe("DENY rule");
});

it("takes no report of enforcement for a result", async () => {
  const gate = await backOffice(capped());
  const agent = await gate.agent();
  const granted = await pay(agent, 600);
  await gate.redeem(granted);
  await agent.client.reportEnforcement(granted.decisionId, "failed");
  expect(await paid(gate, agent)).toBe("600");
});

it("is checked by the audit", async () => {
  const gate = await backOffice(capped());
  await gate.execute(await pay(await gate.agent(), 5));
  await gate.db.updateTable("history_terms").set({ counted: "0" }).execute();
  const { problem } = await auditLedger(gate.inner.ledger.sql, { gate: gate.did, rules: LEDGER_RULES });
  expect(problem).toMatch(/history_terms/);
});

it("fills a calendar total again when a version moves its time zone", async () => {
  const actions = "actions: { pay: { params: { amount: number } } }";
  const gate = (await backOffice(actions)).stopClock();
  gate.advance(DAY - (gate.clock() % DAY) + 22 * HOUR);
  const agent = await gate.agent();
  await gate.execute(await agent.ask("pay", { amount: 90 }));
  gate.advance(3 * HOUR);
  const capped = `${actions}
history: { paid: { of: pay, sum: params.amount, within: day } }
rules: [{ id: cap, action: pay, when: history.paid + params.amount > 100, then: DENY }]`;
  await gate.publish(capped);
  await gate.publish(`${capped}\ntimeZone: America/Los_Angeles`);
  expect(await gist(agent.ask("pay", { amount: 80 }))).toBe("DENY rule");
});

it("keeps a total for a task whose id holds a NUL", async () => {
  const gate = await backOffice(`
history: { sent: { of: send, per: [task] } }
rules: [{ id: once, action: send, when: history.sent > 0, then: DENY }]`);
  const agent = await gate.agent();
  const send = () => agent.ask("send", undefined, { taskId: "a\u0000b" });
  await gate.execute(await send());
  expect(await gist(send())).toBe("DENY rule");
  expect(JSON.stringify(await gate.db.selectFrom("decisions").selectAll().execute())).not.toMatch(/[^\\]\\u0000/);
});
