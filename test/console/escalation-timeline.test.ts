import { beforeAll, expect } from "vitest";
import { backOffice } from "../support/back-office.js";
import { barriersOn, inBrowser, press, sees, signedIn } from "./browser.js";
import { badgeOf, timelineOf, visit } from "./review.js";

let gate;
beforeAll(async () => {
  gate = await backOffice(`
    actions: { pay: { params: { amount: number } }, wire: { params: { amount: number } } }
    history: { paid: { of: pay, sum: params.amount, within: 24h } }
    rules:
      - { id: single, action: pay, when: params.amount > 5000, then: ESCALATE }
      - { id: daily, action: pay, when: history.paid + params.amount > 15000, then: ESCALATE }
      - { id: four-eyes, action: wire, when: params.amount > 0, then: ESCALATE, approvals: 2 }`);
});

const pageOf = ({ decisionId }) => signedIn(gate, `escalation/${decisionId}`);

inBrowser("a payment over the single and the daily limit shows both rules, and the total against its cap", async () => {
  const { ask } = await gate.agent();
  await gate.execute(await ask("pay", { amount: 4000 }));
  const page = await pageOf(await ask("pay", { amount: 20_000 }));
  for (const text of ["The rule single matched", "The rule daily matched", "24,000 of 15,000"]) await sees(page, text);
  expect(await barriersOn(page)).toEqual([]);
});

inBrowser("an action that is asked for again shows its earlier denial, even with its amount changed", async () => {
  const { ask } = await gate.agent();
  const page = await pageOf(await ask("pay", { amount: 7000 }));
  await page.getByLabel("Note").fill("That invoice is a duplicate.");
  await press(page, "Deny");
  await sees(page, "Denied by you");

  const { decisionId } = await ask("pay", { amount: 7000 });
  await visit(page, `queue?search=${decisionId}`, "Refused before");
  await visit(page, `escalation/${decisionId}`, "This same action was refused before");
  const refusals = () => page.getByRole("region", { name: "Earlier refusals" }).innerText();
  expect(await refusals()).toMatch(/Denied by you.*That invoice is a duplicate\./s);
  expect(await barriersOn(page)).toEqual([]);

  await visit(page, `escalation/${(await ask("pay", { amount: 6999 })).decisionId}`, "A similar action");
  expect(await refusals()).toMatch(/"amount":7000.*That invoice is a duplicate\./s);
});

inBrowser("an approval that is withdrawn after execution says that it has run, and keeps its approver", async () => {
  const { ask } = await gate.agent();
  const escalated = await ask("pay", { amount: 7000 });
  const page = await pageOf(escalated);
  await page.getByLabel("Note").fill("The invoice is real.");
  await press(page, "Approve once");
  await sees(page, "The agent may use the approval once");
  await gate.execute(await ask("pay", { amount: 7000 }, { approval: escalated.decisionId }));
  await sees(page, "It has run, and succeeded.");

  await press(page, "Withdraw…");
  await sees(page, "Withdrawing stops nothing");
  await page.getByLabel("Reason").fill("It was not.");
  await press(page, "Withdraw");
  await sees(page, "The withdrawal came too late");
  expect(await badgeOf(page)).toEqual(["It has run", "caution"]);
  expect(await timelineOf(page)).toEqual([
    "Asked for",
    "Approved by you: The invoice is real.",
    "Grant given on the approval",
    "Grant redeemed by Relying party",
    "Execution reported as succeeded by Relying party",
    "Approval withdrawn by you: It was not.",
  ]);
  expect(await barriersOn(page)).toEqual([]);
});

inBrowser("an action that needs two supervisors counts their approvals, and none of one since removed", async () => {
  const { ask } = await gate.agent();
  const escalated = await ask("wire", { amount: 10 });
  await gate.third.review(escalated, "approve");
  await gate.dismiss(gate.third);
  const page = await pageOf(escalated);
  await sees(page, "no longer a supervisor is void");
  expect((await badgeOf(page))[0]).toBe("None of two approvals");
  await press(page, "Approve once");
  await sees(page, "One of two approvals");
  await page.reload();
  await sees(page, "Approved by you");
  expect(await page.getByRole("button", { name: "Approve once" }).count()).toBe(0);
  expect(await page.getByRole("button", { name: "Deny" }).isEnabled()).toBe(true);
  expect(await barriersOn(page)).toEqual([]);
  await visit(page, `queue?search=${escalated.decisionId}`, "One action");
  await sees(page, "One of two approvals");

  await gate.second.review(escalated, "approve");
  expect((await ask("wire", { amount: 10 }, { approval: escalated.decisionId })).outcome).toBe("ALLOW");
  await sees(page, "Granted, not run yet");
});
