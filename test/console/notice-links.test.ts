import { expect } from "vitest";
import { TestGate } from "../support/gate.js";
import { deliverAll, receiver } from "../support/hooks.js";
import { inBrowser, newPage, sees } from "./browser.js";

inBrowser("a notice's link opens its item, even for a supervisor who must first sign in", async () => {
  const hook = await receiver();
  const gate = await TestGate.start({ settings: { webhooks: [{ name: "chat", url: hook.url }] } });
  const admitted = await gate.admit({ submission: { statement: "A statement that only this application has." } });
  await admitted.client.decide({ operation: "payment.release", target: "invoice-8274", params: { amount: 7000 } });
  await gate.supervisor.revoke(admitted, "Its key leaked.");
  await deliverAll(gate);
  const links = Object.fromEntries(hook.bodies().map(({ event, link }) => [event, link]));

  const page = await newPage(gate, links.escalationWaiting);
  await page.locator("input[type=file]").setInputFiles(gate.supervisorKey);
  await sees(page, "invoice-8274");
  expect(page.url()).toBe(links.escalationWaiting);
  await page.goto(links.applicationWaiting);
  await sees(page, "A statement that only this application has.");
  await page.goto(links.revoked);
  await sees(page, "Its key leaked.");
});
