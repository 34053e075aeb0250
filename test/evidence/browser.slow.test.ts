import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";
import { build } from "vite";
import { afterAll, expect, it } from "vitest";
import { TestGate } from "../support/gate.js";

const gate = await TestGate.start({
  policy: { title: "<script>alert(1)</script> rules" },
});
const browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium" });
afterAll(() => browser.close());

it("bundles the verifier with nothing of Node's, and runs it offline in Chromium", async () => {
  const entry = fileURLToPath(new URL("../../dist/evidence/verify.js", import.meta.url));
  const [{ output }] = await build({
    configFile: false,
    logLevel: "error",
    build: { write: false, lib: { entry, name: "admissionGate", formats: ["iife"] } },
  });
  const [{ code, moduleIds }] = output;
  expect(moduleIds.filter((id) => /browser-external|node:|sodium|sqlite|express|jsonld/.test(id))).toEqual([]);

  const bundle = await gate.relyingParty.evidence((await gate.admit()).credentialId);
  // WebCrypto needs a secure context, which loopback is.
  const page = await browser.newPage();
  await page.goto(`${gate.url}/healthz`);
  await page.context().setOffline(true);
  await page.evaluate(`${code}; globalThis.admissionGate = admissionGate`);
  const outcomeOf = (evidence) =>
    page.evaluate(
      async ([text, did]) => (await globalThis.admissionGate.verify(text, { gate: did })).outcome,
      [JSON.stringify(evidence), gate.did],
    );

  expect(await outcomeOf(bundle)).toBe("admitted");
  expect(await outcomeOf({ ...bundle, status: undefined })).toBe("unknown");
  bundle.credential.credentialSubject.tier = 9;
  expect(await outcomeOf(bundle)).toBe("refuted");
});

it("shows a policy as a page, with the author's markup as text", async () => {
  const page = await browser.newPage();
  await page.goto(`${gate.url}/policies/treasury/1.0`);
  expect(await page.locator("h1").first().textContent()).toBe("<script>alert(1)</script> rules");
  expect(await page.locator("script").count()).toBe(0);
  expect(await page.getByRole("row", { name: "invoice.read, payment.prepare" }).textContent()).toContain("0.8");
});
