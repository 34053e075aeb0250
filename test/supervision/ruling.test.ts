import { expect, test } from "vitest";
import { readRecord } from "../../src/ledger/records.js";
import { viewRuling } from "../../src/supervision/ruling.js";
import { viewerOf } from "../../src/supervision/viewer.js";
import { backOffice } from "../support/back-office.js";

const POLICY = `
actions:
  pay: { params: { amount: number, rush: { type: boolean, default: false } } }
history:
  paid: { of: pay, sum: params.amount, within: 36h }
  calls: { of: pay, per: [task] }
rules:
  - { id: single, action: pay, when: params.amount > 100 && !params.rush, then: ESCALATE, approvals: 2 }
  - { id: daily, action: pay, when: 150 < params.amount + history.paid, then: ESCALATE }
  - { id: subtle, action: pay, when: "!(history.paid < 9000) || 0 > 1000 - history.paid", then: DENY }
  - { id: often, action: pay, when: history.calls >= 3, then: DENY, observe: true }
  - { id: always, action: pay, then: DENY, observe: true }
`;

test("a ruling gives each rule with the values that it read, and each total against its plain limits", async () => {
  const gate = await backOffice(POLICY);
  const { ask } = await gate.agent();
  await gate.execute(await ask("pay", { amount: 50.1 }));
  const { evidenceDigest: digest } = await ask("pay", { amount: 100.2 });
  await gate.publish(POLICY.replace("150", "999"));

  const viewer = await viewerOf(gate.inner, gate.supervisor.did);
  const { rules, totals } = await viewRuling(viewer, await readRecord(viewer.sql, "actionDecided", { digest }));
  const amount = { name: "params.amount", json: "100.2" };
  expect(rules).toMatchObject([
    { id: "single", approvals: 2, observe: false, values: [amount, { name: "params.rush", json: "false" }] },
    { id: "daily", outcome: "ESCALATE", values: [amount, { name: "history.paid", json: "50.1" }] },
    { id: "often", observe: true, evaluated: false, values: [{ name: "history.calls", json: undefined }] },
    { id: "always", observe: true, when: undefined, values: [] },
  ]);
  expect(totals).toMatchObject([
    {
      name: "paid",
      soFar: "50.1",
      scope: "per agent, over 36 hours",
      caps: [{ rule: "daily", limit: "150", reached: "150.3" }],
    },
    { name: "calls", soFar: undefined, scope: "per task, over all time", caps: [{ limit: "3", observe: true }] },
  ]);
});
