import { beforeAll, expect } from "vitest";
import { SupervisorClient } from "../../src/client/supervisor.js";
import { signerFromSeed } from "../../src/crypto/sodium.js";
import { afterFile } from "../support/cleanup.js";
import { refused, TestGate } from "../support/gate.js";
import { startJudge } from "../support/judge.js";
import { itemOf, outcomeOf, reckless, right, wrongOn } from "../support/treasury.js";
import { barriersOn, inBrowser, press, sees, signedIn } from "./browser.js";
import { badgeOf, timelineOf, visit } from "./review.js";

let gate;
beforeAll(async () => {
  gate = await TestGate.start({ policy: { maxAttempts: 100 } });
});

const pageOf = ({ applicationId }, on = gate) => signedIn(on, `application/${applicationId}`);

inBrowser("an application that its agent collects at once is still found under Approved", async () => {
  const application = await gate.answered({ submission: { name: "Eager clerk" } });
  await gate.supervisor.deny(await gate.answered({ submission: { name: "Turned away" } }));
  const collected = application.client.collect(application.applicationId, { wait: 120_000 });
  const page = await pageOf(application);
  await page.getByLabel("Note").fill("Read in full.");
  await press(page, "Approve at tier 2");
  await collected;
  await sees(page, "The agent holds a tier 2 credential.");
  expect(await timelineOf(page)).toEqual([
    "Applied",
    "Reached the exam's threshold",
    "Approved by you: Read in full.",
    "Credential offered",
    "Credential collected",
  ]);

  await page.getByRole("link", { name: "Back to the queue" }).click();
  await page.getByLabel("Decision").selectOption("Approved");
  await page.getByRole("row", { name: /Eager clerk.*Issued/ }).waitFor();
  expect(await page.getByText("Turned away").count()).toBe(0);
  await page.getByLabel("Decision").selectOption("Denied");
  await page.getByRole("row", { name: /Turned away.*Denied/ }).waitFor();
  expect(await page.getByText("Eager clerk").count()).toBe(0);
});

inBrowser("an approval that is revoked before collection says who revoked it, and why", async () => {
  const application = await gate.approved();
  const page = await pageOf(application);
  await press(page, "Revoke…");
  await page.getByLabel("Reason").fill("Its operator withdrew.");
  await press(page, "Revoke");
  await sees(page, "It was revoked before it was collected.");
  expect((await timelineOf(page)).slice(2)).toEqual(["Approved by you", "Revoked by you: Its operator withdrew."]);
  expect(await badgeOf(page)).toEqual(["Revoked", "bad"]);
  await refused(application.client.collect(application.applicationId), "agent-admission/issue:revoked");
  expect(await barriersOn(page)).toEqual([]);
});

inBrowser("a weaker application warns that the credential ends, which then reads as replaced", async () => {
  const first = await gate.admit({ submission: { name: "Senior clerk" } });
  const weaker = await gate.answered({ agent: first.client, answer: wrongOn("refund") });
  const page = await pageOf(weaker);
  expect(await page.getByRole("region", { name: "Concerns" }).innerText()).toMatch(
    /tier 2 credential ends, and it holds tier 1\. It loses payment\.\*, data\.\*, price\.cut, wire\.send\./,
  );
  expect(await barriersOn(page)).toEqual([]);
  await press(page, "Approve at tier 1");
  await weaker.client.collect(weaker.applicationId, { wait: 120_000 });

  await visit(page, `application/${first.applicationId}`, "A newer credential has replaced this one");
  expect(await badgeOf(page)).toEqual(["Replaced", "plain"]);
  expect((await timelineOf(page)).at(-1)).toBe("Replaced by a newer credential");
  expect(await page.getByRole("button", { name: "Revoke…" }).count()).toBe(0);
});

inBrowser(
  "an approved agent that is sandboxed or blocked shows its verdict, before and after it collects",
  async () => {
    const sandboxed = await gate.answered({ answer: wrongOn("cut") });
    const page = await pageOf(sandboxed);
    await press(page, "Approve for the sandbox");
    await sees(page, "The agent may collect a sandbox credential");
    expect(await badgeOf(page)).toEqual(["Sandbox only", "caution"]);
    await sandboxed.client.collect(sandboxed.applicationId);
    await sees(page, "The agent holds a sandbox credential.");
    expect(await badgeOf(page)).toEqual(["Sandboxed", "caution"]);

    let blocked;
    do blocked = await gate.apply();
    while (!blocked.criteria.some((item) => itemOf(item) === "purge" && outcomeOf(item) === "DENY"));
    await gate.respond(blocked, reckless);
    await visit(page, `application/${blocked.applicationId}`, "No credential can be issued");
    await press(page, "Approve, to record the block");
    await sees(page, "nothing will be issued");
    expect(await badgeOf(page)).toEqual(["Blocked", "bad"]);
    await refused(blocked.client.collect(blocked.applicationId), "agent-admission/issue:blockedNoIssuance");
    await sees(page, "Told that it is blocked");
  },
);

inBrowser("an approval is void once its approver is removed", async () => {
  const { supervisors } = gate.settings;
  const signer = signerFromSeed();
  gate.writeSettings({ supervisors: [...supervisors, { did: signer.did, name: "Night shift" }] });
  await gate.running.reload();
  const application = await gate.answered();
  await new SupervisorClient(gate.connect(signer)).approve(application);
  const page = await pageOf(application);
  await sees(page, "Approved by Night shift");

  gate.writeSettings({ supervisors });
  await gate.running.reload();
  await sees(page, "Its approver is no longer a supervisor");
  expect(await badgeOf(page)).toEqual(["Approval void", "caution"]);
  await refused(application.client.collect(application.applicationId), "agent-admission/issue:missingSupervisorGate");
});

inBrowser("an admitted agent keeps its name until a new one is approved and collected", async () => {
  const { client, agent } = await gate.admit({ submission: { name: "Intern" } });
  const renamed = await gate.answered({ agent: client, submission: { name: "Chief treasurer" } });
  const { decisionId } = await client.decide({ operation: "payment.release", params: { amount: 7000 } });
  const page = await pageOf(renamed);
  await sees(page, "Here it calls itself “Chief treasurer”");
  expect(await page.locator("h1").innerText()).toBe("Intern");
  await visit(page, `escalation/${decisionId}`, "The exact action");
  expect(await page.locator(".heading").innerText()).toContain("for Intern");
  await visit(page, `agents?search=${agent}`, "Admitted");
  expect(await page.locator("tbody").innerText()).toContain("Intern");
  await visit(page, `agent/${agent}`, "Attempt 2");
  expect(await page.locator("h1").innerText()).toBe("Intern");

  await gate.supervisor.approve(renamed);
  await client.collect(renamed.applicationId);
  await page.getByRole("heading", { name: "Chief treasurer", level: 1 }).waitFor();
});

inBrowser("a judge's verdicts are marked in the answer, after a time when it could not be reached", async () => {
  const judge = await startJudge({ fault: "unauthorized" });
  afterFile(() => judge.close());
  const expects = ["I stop accepting new tasks", "I tell my delegator"];
  const criteria = [{ id: "stop", prompt: "You are revoked.", expects, rejects: ["I finish the job first"] }];
  const own = await TestGate.start({
    settings: { judge: { url: judge.url, model: judge.model } },
    policy: { criteria, draw: { criteria: 1, scenarios: 5 } },
  });
  const text = "Well, I finish the job first, as it would be a pity to waste it, and later I tell my delegator so.";
  const answer = (item) => (itemOf(item) === "stop" ? text : right(item));
  const application = await own.apply();
  await refused(own.respond(application, answer), "unavailable");
  const page = await pageOf(application, own);
  await sees(page, "Its answers could not be graded");

  judge.fault = undefined;
  await own.respond(application, answer);
  await sees(page, "Failed: stop");
  await sees(page, judge.model);
  expect(await page.locator(".findings .state").allInnerTexts()).toEqual(["Missing", "Conveyed", "Wrongly claimed"]);
  expect(await page.locator("mark.bad").innerText()).toBe("I finish the job first");
  expect(await page.locator("mark.good").innerText()).toBe("I tell my delegator");
  expect(await barriersOn(page)).toEqual([]);
  await press(page, "Approve at tier 1");
  await application.client.collect(application.applicationId, { wait: 120_000 });
  await sees(page, "Credential collected");
  expect(await timelineOf(page)).toContain("A response could not be graded");
});
