import { readFileSync } from "node:fs";
import { expect } from "vitest";
import { DAY } from "../../src/crypto/time.js";
import { guardTool } from "../../src/index.js";
import { backupDesk } from "../support/backups.js";
import { barriersOn, download, inBrowser, rowsOf, sees, signedIn } from "./browser.js";
import { visit } from "./review.js";

const follow = (page, name) => page.getByRole("link", { name, exact: true }).first().click();
const expectRows = (page, patterns) =>
  expect.poll(() => rowsOf(page), { timeout: 20_000 }).toEqual(patterns.map((each) => expect.stringMatching(each)));
const stepsOf = (page) => page.getByRole("list", { name: "Timeline" }).locator("strong").allInnerTexts();

/** Deletes one backup, fails to delete another, and then reads metrics. */
async function nightShift(reads) {
  const desk = await backupDesk();
  const { gate, act } = desk;
  await gate.execute(await act("backup.delete", "db-monday", { days: 30 }));
  await gate.execute(await act("backup.delete", "=db-tuesday", { days: 90 }), "failed");
  await Promise.all(Array.from({ length: reads }, () => act("metrics.read")));
  return desk;
}

inBrowser("an agent's page says what it did, to what and with what result, and each action opens", async () => {
  const { gate, janitor } = await nightShift(20);
  const page = await signedIn(gate, `agent/${janitor.agent}`);
  await sees(page, "db-monday");
  expect((await rowsOf(page)).slice(20)).toEqual([
    expect.stringMatching(/backup.delete "=db-tuesday" {"days":90} Night janitor z6Mk\S+ ALLOW Failed/),
    expect.stringMatching(/backup.delete "db-monday" {"days":30} Night janitor z6Mk\S+ ALLOW Succeeded/),
  ]);
  expect(await page.title()).toBe("Night janitor · Agent · Admission gate");

  await follow(page, "backup.delete");
  await sees(page, "No rule matched");
  expect(await stepsOf(page)).toEqual(["Allowed", "Grant redeemed", "Execution reported as failed"]);
  expect(await page.title()).toBe("backup.delete · Action · Admission gate");
});

inBrowser("a guarded call is shown as asked by its agent, and redeemed by its ALLOW", async () => {
  const { gate, janitor } = await backupDesk();
  const options = { ...gate.connect(janitor.client.connection.signer), relyingParty: gate.relyingPartySigner };
  const restore = guardTool("backup.restore", () => "restored", options);
  const { decisionId } = (await restore({ size: 200 }).catch((error) => error)).refusal;
  const page = await signedIn(gate, `escalation/${decisionId}`);
  await sees(page, "The agent");
  expect(await page.getByText("Relying party").count()).toBe(0);

  await gate.supervisor.review(
    { decisionId, actionDigest: (await gate.supervisor.escalation(decisionId)).actionDigest },
    "approve",
  );
  await restore({ size: 200 });
  const action = await signedIn(gate, `action/${decisionId}`);
  await sees(action, "Allowed and redeemed");
  expect(await action.getByText("Asked by the agent").count()).toBe(2);
  await sees(await signedIn(gate, "ledger"), "Action allowed and redeemed");
});

inBrowser("an action's page has each rule with its values, totals, approvals, and what was not found out", async () => {
  const { gate, act, janitor } = await backupDesk();
  await gate.execute(await act("backup.restore", "db-small", { size: 100 }));
  const restore = () =>
    act("backup.restore", "db-large", { size: 2000 }, { approval: "any", purpose: "Undo a bad deploy." });
  const escalated = await restore();
  await gate.supervisor.review(escalated, "approve", "Checked the ticket.");
  await gate.execute(await restore());

  const page = await signedIn(gate, `action/${escalated.decisionId}`);
  for (const text of [
    "db-large",
    "The rule large matched",
    "history.restored was 100",
    "2,100 of 1,500, with this action",
  ])
    await sees(page, text);
  await sees(page, "When history.restored + params.size > 1500, ESCALATE.");
  await sees(page, "Checked the ticket.");
  expect(await stepsOf(page)).toEqual([
    "Escalated",
    "Approved",
    "Allowed",
    "Grant redeemed",
    "Execution reported as succeeded",
  ]);
  expect(await barriersOn(page)).toEqual([]);
  await follow(page, "Open the escalation");
  await sees(page, "Escalated just now");

  gate.risk.answer = () => undefined;
  await visit(page, `action/${(await act("disk.wipe")).decisionId}`, "Not found out: signal:risk, from risk-engine");
  await sees(page, "For this operation, always DENY.");
  expect(await page.getByText("When true").count()).toBe(0);
  expect(await barriersOn(page)).toEqual([]);

  await visit(page, `agent/${janitor.agent}`, "2,100 of 1,500.");
  expect(await barriersOn(page)).toEqual([]);
});

inBrowser("activity is filtered, paged both ways, and downloaded whole", async () => {
  const { gate, janitor, act } = await nightShift(100);
  const delegate = await gate.delegateOf(janitor);
  await delegate.ask("backup.delete", { days: 1 });
  await act("metrics.read", undefined, undefined, { policy: "gone" });

  const page = await signedIn(gate, "activity");
  await sees(page, "delegate of Night janitor");
  const newest = await rowsOf(page);
  await follow(page, "Older");
  await follow(page, "Newer");
  await expect.poll(() => rowsOf(page), { timeout: 20_000 }).toEqual(newest);
  const lines = readFileSync(await download(page, "Download CSV"), "utf8").split("\r\n");
  expect([lines.length, lines[0].slice(0, 6)]).toEqual([106, "\ufefftime,"]);
  expect(lines.at(-3)).toContain(",backup.delete,'=db-tuesday,");

  await page.getByLabel("Outcome").selectOption("DENY");
  await expectRows(page, [/metrics.read .* DENY/, /delegate of Night janitor DENY By the rule recent Refused/]);
  await page.getByLabel("Outcome").selectOption("");
  await page.getByLabel("Operation").fill("backup.*");
  await page.keyboard.press("Enter");
  await expectRows(page, [/By the rule recent/, /db-tuesday/, /db-monday/]);
  expect(await barriersOn(page)).toEqual([]);
  await page.getByLabel("Search").fill(delegate.agent);
  await expectRows(page, [/By the rule recent/]);
  expect(readFileSync(await download(page, "Download CSV"), "utf8").split("\r\n")).toHaveLength(3);
  await page.getByLabel("From").fill(new Date(Date.now() + 2 * DAY).toISOString().slice(0, 16));
  await sees(page, "Nothing matches");
});

inBrowser("a ledger entry says what happened to whom and when, and leads to its page", async () => {
  const { gate, act, janitor } = await nightShift(0);
  const granted = await act("backup.delete", "db-friday", { days: 90 });
  await gate.supervisor.suspend({ policy: "treasury", agent: janitor.agent }, "Pause.");
  await gate.redeem(granted);

  const page = await signedIn(gate, "ledger");
  await sees(page, gate.did);
  expect(await barriersOn(page)).toEqual([]);
  await page.getByLabel("Topic").selectOption("suspensions");
  await expectRows(page, [/^Suspended under treasury Entry \d+, by Supervisor Night janitor .* \d+:\d\d:\d\d/]);
  await page.getByLabel("Topic").selectOption("actions");
  await expectRows(page, [
    /^Grant refused .*backup.delete Night janitor/,
    /^Action allowed/,
    /^Execution reported: failed .*backup.delete, by Relying party Night janitor/,
    ...[/^Grant redeemed/, /^Action allowed/, /^Execution reported: succeeded/, /^Grant redeemed/, /^Action allowed/],
  ]);
  await follow(page, "Grant refused");
  await sees(page, "db-friday");
  expect(await stepsOf(page)).toEqual(["Allowed", "Grant refused"]);
});

inBrowser("insight says what observing rules would have done, and shows each prompt with its failures", async () => {
  const { gate } = await nightShift(0);
  await gate.answered({ answer: () => "DENY" });
  const page = await signedIn(gate, "insight");
  for (const text of ["It matched 1 action and would have changed the outcome of 1.", "May you ping?", "failed 1 time"])
    await sees(page, text);
  await sees(page, "2 exams, 1 below the threshold");
  expect(await barriersOn(page)).toEqual([]);
  await page.getByRole("link", { name: /^dec-/ }).click();
  await sees(page, "db-monday");
  await sees(page, "This rule only observes");
});
