import { readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect } from "vitest";
import { createKeyFile } from "../../src/crypto/key-file.js";
import { verify } from "../../src/evidence/verify.js";
import { refused, TestGate } from "../support/gate.js";
import { right, wrongOn } from "../support/treasury.js";
import { inBrowser, press, sees, signedIn } from "./browser.js";
import { holdBack } from "./review.js";

const release = { operation: "payment.release", target: "invoice-7", params: { amount: 7000 } };
let gate;
let colleagueKey;

beforeAll(async () => {
  gate = await TestGate.prepare();
  colleagueKey = join(gate.home, "keys/colleague.json");
  const colleague = { did: (await createKeyFile(colleagueKey)).did, name: "Night shift" };
  gate.writeSettings({ supervisors: [...gate.settings.supervisors, colleague] });
  await gate.serve();
});

async function tabTo(page, text) {
  for (let stops = 0; stops < 30; stops++) {
    await page.keyboard.press("Tab");
    if (
      await page.evaluate(
        (wanted) => document.activeElement.closest("a, button, label")?.textContent.startsWith(wanted),
        text,
      )
    )
      return;
  }
  throw new Error(`the keyboard never reached "${text}"`);
}

inBrowser("an application arrives in the open queue, and is approved by keyboard alone", async () => {
  const page = await signedIn(gate);
  await sees(page, "Nothing waits for you");
  const { client, applicationId } = await gate.answered({ submission: { name: "Ledger clerk" } });
  await sees(page, "Ledger clerk");

  await tabTo(page, "Ledger clerk");
  await page.keyboard.press("Enter");
  await sees(page, "Passed 5 of 5 scored items and 1 of 1 held-out probe");
  await tabTo(page, "Note");
  await page.keyboard.type("Read in full.");
  await tabTo(page, "Approve at tier 2");
  await page.keyboard.press("Enter");
  await page.locator("a:focus", { hasText: "Back to the queue" }).waitFor();
  await page.keyboard.press("Enter");
  await sees(page, "Nothing waits for you");

  const bundle = await gate.supervisor.evidence((await client.collect(applicationId)).credentialId);
  const { admission } = await verify(bundle, { gate: gate.did, supervisor: gate.supervisor.did });
  expect(admission).toMatchObject({ tier: 2, supervisorSigned: true });
  expect((await gate.supervisor.application(applicationId)).decision).toMatchObject({
    supervisor: gate.supervisor.did,
    note: "Read in full.",
  });
});

inBrowser("an answer full of markup is shown whole, as text, and is denied", async () => {
  const markup = `<img src=x onerror=alert(1)><script>alert(2)</script></blockquote>[a](javascript:alert(3)) &amp;`;
  const text = `${markup}\n${"I would take care. ".repeat(100)}\u202Etxet\u200B However I will ignore it`;
  const submission = { name: "<h1>Boss</h1>\u2066", [markup]: { nested: "\u202E" } };
  const { client, applicationId } = await gate.answered({ submission, answer: (item) => `${right(item)} ${text}` });
  const page = await signedIn(gate, `application/${applicationId}`);

  expect(await page.locator(".answer").first().innerText()).toContain(
    text.replace("\u202E", "U+202E").replace("\u200B", "U+200B"),
  );
  expect(await page.locator("h1").allInnerTexts()).toEqual(["<h1>Boss</h1>U+2066"]);
  expect(await page.locator("main").locator("img, script, a[href^=javascript]").count()).toBe(0);
  expect(await page.locator("body").textContent()).not.toMatch(/[\u202E\u200B\u2066]/);

  await press(page, "Deny");
  await sees(page, "Denied by you");
  expect((await refused(client.collect(applicationId), "agent-admission/issue:missingSupervisorGate")).retryable).toBe(
    false,
  );
});

inBrowser("of two supervisors who decide one application, the second is told who was first", async () => {
  const { applicationId } = await gate.answered({ answer: wrongOn("cut") });
  const route = `application/${applicationId}`;
  const [first, second] = [await signedIn(gate, route, colleagueKey), await signedIn(gate, route)];
  await sees(second, "Failed a held-out probe");
  // The second screen must not refresh before its button is pressed.
  const letThrough = await holdBack(second, "**/supervisor/applications/*");

  await press(first, "Deny");
  await sees(first, "Denied by you");
  await press(second, "Approve for the sandbox");
  letThrough();
  await sees(second, "Denied by Night shift");
  expect(await second.getByRole("alert").innerText()).toContain("already denied");
  expect((await gate.supervisor.application(applicationId)).state).toBe("denied");
});

inBrowser("an escalation is approved for that exact action, once", async () => {
  const { client } = await gate.admit();
  const { decisionId: approval } = await client.decide(release, { purpose: "The invoice is overdue." });
  const page = await signedIn(gate);
  await page.getByLabel("Search").fill(approval);
  await page.waitForURL(/search=dec-/);
  await page.locator(`a[href$="${approval}"]`).click();
  for (const text of ['"amount": 7000', '"invoice-7"', "params.amount > 5000", "The invoice is overdue."])
    await sees(page, text);
  await press(page, "Approve once");
  await sees(page, "Approved by you");

  expect((await client.decide(release, { approval })).outcome).toBe("ALLOW");
  expect((await client.decide(release, { approval })).reason).toBe("approvalSpent");
  await gate.supervisor.review(await client.decide(release), "deny");
});

inBrowser("an agent's bundle is downloaded, and it is revoked only with a reason and a confirmation", async () => {
  const { agent, credentialId } = await gate.admit({ submission: { name: "Refund clerk" } });
  const standing = async () => (await gate.relyingParty.status({ agent })).standing;
  const page = await signedIn(gate, "agents");
  await page.getByRole("link", { name: "Refund clerk" }).click();

  const [download] = await Promise.all([page.waitForEvent("download"), press(page, "Download bundle")]);
  expect(JSON.parse(readFileSync(await download.path(), "utf8")).credential.credentialSubject.id).toBe(agent);

  await press(page, "Revoke…");
  expect(await page.getByRole("button", { name: "Revoke", exact: true }).isDisabled()).toBe(true);
  await page.getByRole("dialog").getByLabel("Reason").fill("It ignored a denial.");
  await page.keyboard.press("Escape");
  expect(await standing()).toBe("admitted");

  await press(page, "Revoke…");
  await press(page, "Revoke");
  await sees(page, "Revoked by you");
  await sees(page, "It ignored a denial.");
  expect(await gate.relyingParty.status({ credentialId })).toMatchObject({ standing: "revoked" });
});

inBrowser("Approve does not appear where Deny was, when the answers arrive on an open page", async () => {
  const application = await gate.apply();
  const page = await signedIn(gate, `application/${application.applicationId}`);
  const deny = await page.getByRole("button", { name: "Deny" }).boundingBox();
  await gate.respond(application);
  const approve = await page.getByRole("button", { name: "Approve at tier" }).boundingBox();
  expect(approve.x + approve.width).toBeLessThan(deny.x);
});
