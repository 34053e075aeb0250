import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { MINUTE } from "../../src/crypto/time.js";
import { inviteSupervisor } from "../../src/server/enrolment.js";
import { cli } from "../support/cli.js";
import { TestGate } from "../support/gate.js";
import { barriersOn, inBrowser, newPage, press, sees, signedIn } from "./browser.js";

const EXPORT_THE_KEY = `new Promise((resolve) => {
  indexedDB.open("keyval-store").onsuccess = ({ target }) => {
    target.result.transaction("keyval").objectStore("keyval").get("supervisor-key").onsuccess = ({ target }) =>
      crypto.subtle.exportKey("pkcs8", target.result.privateKey).then(() => "exported", ({ name }) => name).then(resolve);
  };
})`;

inBrowser("a link enrols the first browser in one step, and no second one", async () => {
  const gate = await TestGate.start();
  const link = inviteSupervisor(gate.inner);
  const page = await newPage(gate, link);
  await sees(page, "Nothing waits for you");
  expect(page.url()).toBe(`${gate.url}/console/#/queue`);
  expect(await page.evaluate(EXPORT_THE_KEY)).toBe("InvalidAccessError");
  await page.goto(link);
  await sees(page, "Nothing waits for you");

  await sees(await newPage(gate, link), "This link has been used");
  expect(gate.inner.settings.supervisors).toHaveLength(2);
});

inBrowser("an unknown key is shown the command that adds it, and is let in and out with no restart", async () => {
  const gate = await TestGate.start();
  const page = await newPage(gate, gate.url);
  await sees(page, "Sign in with a key");
  expect(await barriersOn(page)).toEqual([]);
  await press(page, "Make a key");
  const [program, ...command] = (await page.locator("pre").textContent()).split(" ");
  expect([program, ...command.slice(2, 4)]).toEqual(["admission-gate", "--home", "."]);
  expect(await barriersOn(page)).toEqual([]);

  await cli(command, { cwd: gate.home });
  await sees(page, "Nothing waits for you");
  await cli(["supervisor", "remove", command.at(-1)], { cwd: gate.home });
  await sees(page, "The gate does not know this key");
});

inBrowser("a key file is imported so that it cannot be read out, and a damaged one is refused", async () => {
  const gate = await TestGate.start();
  const page = await newPage(gate, `${gate.url}/console/#/key`);
  const choose = (text) =>
    page
      .locator("input[type=file]")
      .setInputFiles({ name: "key.json", mimeType: "text/plain", buffer: Buffer.from(text) });
  const key = readFileSync(gate.supervisorKey, "utf8");

  await choose(readFileSync(join(gate.home, "gate.yaml")));
  await sees(page, "key.json is not a key file: it is not JSON");
  await choose(key.replaceAll(gate.supervisor.did.slice(8), gate.did.slice(8)));
  await sees(page, "its two keys do not match");
  await choose(`\uFEFF${key.replaceAll("\n", "\r\n")}`);
  await sees(page, gate.supervisor.did);
  expect(await page.evaluate(EXPORT_THE_KEY)).toBe("InvalidAccessError");

  await press(page, "Remove it from this browser");
  await press(page, "Remove the key");
  await sees(page, "Sign in with a key");
  await page.reload();
  await sees(page, "Sign in with a key");
});

inBrowser("an expired session is renewed by a signature, and a half-written note survives it", async () => {
  const gate = await TestGate.start();
  const { applicationId } = await gate.answered();
  const page = await signedIn(gate, `application/${applicationId}`);
  await page.clock.install();
  await page.reload();
  await page.getByLabel("Note").fill("Back from lunch.");

  const expired = page.waitForResponse((response) => response.status() === 401);
  await page.clock.setSystemTime(Date.now() + 16 * MINUTE);
  gate.advance(16 * MINUTE);
  await expired;
  await press(page, "Approve at tier 2");
  await sees(page, "Approved by you");
  expect((await gate.supervisor.application(applicationId)).decision.note).toBe("Back from lunch.");
});

inBrowser("while the gate is down, what is shown is marked as old, and a decision as unknown", async () => {
  const gate = await TestGate.start();
  const page = await signedIn(gate, `application/${(await gate.answered()).applicationId}`);
  await sees(page, "Approval grants");
  await gate.stop();
  await press(page, "Deny");
  await sees(page, "It is not known whether that took effect");
  await sees(page, "This may be out of date");

  await gate.serve();
  await press(page, "Deny");
  await sees(page, "Denied by you");
});

inBrowser("a key that is removed in one tab leaves the others, and signs in none that missed the news", async () => {
  const gate = await TestGate.start();
  const { applicationId } = await gate.answered();
  const page = await signedIn(gate, "key");
  const [awake, asleep] = [await page.context().newPage(), await page.context().newPage()];
  await asleep.addInitScript("BroadcastChannel.prototype.addEventListener = () => {}");
  for (const tab of [awake, asleep]) {
    await tab.goto(`${gate.url}/console/#/application/${applicationId}`);
    await sees(tab, "Approval grants");
  }

  await press(page, "Remove it from this browser");
  await press(page, "Remove the key");
  await sees(awake, "Sign in with a key");
  await press(asleep, "Approve at tier 2");
  await sees(asleep, "This key has been removed from this browser");
  expect((await gate.supervisor.application(applicationId)).state).toBe("waiting");
});

inBrowser("a wrong clock and a gate that is down are explained at sign-in, and a link outlasts them", async () => {
  const gate = await TestGate.start();
  const page = await newPage(gate);
  await page.route("**/{supervisor/*,trust-tasks,healthz}", (request) => request.abort());
  await page.goto(inviteSupervisor(gate.inner));
  await sees(page, "The gate cannot be reached");
  expect(await barriersOn(page)).toEqual([]);
  await page.unrouteAll();
  await press(page, "Try the link again");
  await sees(page, "Nothing waits for you");

  for (const [minutes, words] of [
    [10, "10 min ahead of"],
    [-3, "3 min behind"],
    [-30, "30 min behind"],
  ]) {
    await page.clock.setSystemTime(Date.now() + minutes * MINUTE);
    await page.reload();
    await sees(page, `This device's clock is ${words} the gate's`);
  }
  await page.clock.setSystemTime(Date.now());
  await sees(page, "Nothing waits for you");
});
