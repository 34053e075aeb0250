import { cpSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { TestGate } from "../support/gate.js";
import { copyHome, rotate } from "../support/rotation.js";
import { inBrowser, press, sees, signedIn } from "./browser.js";

const BANNER = "The ledger has a fault";

inBrowser("the browser finds an edited entry, warns on every screen, and can still revoke", async () => {
  const gate = await TestGate.start();
  const { agent } = await gate.admit();
  const page = await signedIn(gate, "ledger");
  await sees(page, "Verified in this browser");

  const { entry } = await gate.db
    .selectFrom("entries")
    .select("entry")
    .where("position", "=", 5)
    .executeTakeFirstOrThrow();
  await gate.db
    .updateTable("entries")
    .set({ entry: entry.replace('"passed":true', '"passed":false') })
    .where("position", "=", 5)
    .execute();
  await sees(page, "The proof of entry 5 does not lead");
  expect(await page.getByText("Does not verify").count()).toBe(1);
  expect(await page.getByText(/Verified in this browser|Application denied/).count()).toBe(0);

  await page.goto(`${gate.url}/console/#/agent/${agent}`);
  await sees(page, "Its records are damaged");
  await sees(page, BANNER);
  await press(page, "Revoke…");
  await page.getByRole("dialog").getByLabel("Reason").fill("Its approval is in doubt.");
  await press(page, "Revoke");
  await expect
    .poll(async () => (await gate.supervisor.agents()).items[0].standing, { timeout: 20_000 })
    .toBe("revoked");
});

inBrowser("the browser notices history that was rolled back, or rewritten, since it last looked", async () => {
  const gate = await TestGate.start();
  const [ledger, backup] = ["ledger", "backup"].map((name) => join(gate.home, name));
  await gate.stop();
  cpSync(ledger, backup, { recursive: true });
  await gate.serve();
  await gate.answered();
  const page = await signedIn(gate);

  await gate.stop();
  rmSync(ledger, { recursive: true });
  cpSync(backup, ledger, { recursive: true });
  await gate.serve();
  await page.reload();
  await sees(page, "It had 5 entries when this browser last saw it, and now has 3.");
  await gate.admit();
  await sees(page, "Its first 5 entries are not those that this browser saw before.");

  await press(page, "It was restored on purpose");
  await press(page, "Trust it");
  await page.getByText(BANNER).waitFor({ state: "detached" });
  await gate.inner.ledger.setFault("entry 2: it does not hash to its digest");
  await sees(page, "The gate has stopped issuing and allowing: entry 2");
});

inBrowser("history that cannot be checked is unknown, not faulty, and locks nobody out", async () => {
  const gate = await TestGate.start();
  const page = await signedIn(gate);
  await page.route("**/ledger/consistency*", (request) => request.abort());
  await gate.answered({ submission: { name: "Newcomer" } });
  await page.reload();
  await sees(page, "history could not be checked");
  await sees(page, "Newcomer");
  expect(await page.getByText(BANNER).count()).toBe(0);
});

inBrowser("an open console follows a rotation, and then refuses the old key", async () => {
  const gate = await TestGate.start();
  const serveOld = await copyHome(gate);
  const page = await signedIn(gate, "ledger");
  await sees(page, "Verified in this browser");

  await rotate(gate);
  await sees(page, "Gate's key replaced by");
  await sees(page, "Verified in this browser");
  await page.reload();
  await sees(page, "Gate's key replaced by");
  expect(await page.getByText(BANNER).count()).toBe(0);

  await serveOld();
  await gate.admit();
  await page.reload();
  await sees(page, "Its keys are not those that this browser saw before.");
});
