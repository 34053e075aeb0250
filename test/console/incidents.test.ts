import { expect } from "vitest";
import { DAY, MINUTE } from "../../src/crypto/time.js";
import { gist } from "../support/actions.js";
import { backupDesk } from "../support/backups.js";
import { TestGate } from "../support/gate.js";
import { standIn } from "../support/stand-in.js";
import { barriersOn, inBrowser, press, rowsOf, sees, signedIn } from "./browser.js";
import { visit } from "./review.js";

async function confirm(page, opener, reason, button) {
  await press(page, opener);
  await page.getByRole("dialog").getByLabel("Reason").fill(reason);
  await press(page, button);
}

const loses = (page, text) => page.getByText(text).waitFor({ state: "detached" });

inBrowser("an agent and a delegate are each suspended and resumed from their page", async () => {
  const { gate, janitor, act } = await backupDesk();
  const delegate = await gate.delegateOf(janitor);
  const page = await signedIn(gate);
  for (const [agent, ask] of [
    [janitor.agent, act],
    [delegate.agent, delegate.ask],
  ]) {
    await page.goto(`${gate.url}/console/#/agent/${agent}`);
    await confirm(page, "Suspend…", "It deletes too much.", "Suspend");
    await sees(page, "Suspended by you");
    await sees(page.getByRole("alert"), "It deletes too much.");
    await sees(page, "Withdraw…");
    expect(await gist(ask("metrics.read"))).toBe("DENY suspended");
    expect(await barriersOn(page)).toEqual([]);
    await confirm(page, "Resume…", "A false alarm.", "Resume");
    await loses(page, "Suspended under treasury");
    expect(await gist(ask("metrics.read"))).toBe("ALLOW allowed");
  }
});

inBrowser("a stopped policy has a banner on every screen, until it is resumed", async () => {
  const { gate, act } = await backupDesk();
  const banner = "Every agent under treasury is stopped";
  const page = await signedIn(gate, "agents");
  await confirm(page, "Stop treasury…", "A prompt injection is spreading.", "Stop them all");
  await sees(page, banner);
  expect(await gist(act("metrics.read"))).toBe("DENY suspended");
  expect(await barriersOn(page)).toEqual([]);

  await visit(page, "key", gate.did);
  await page.reload();
  await sees(page, "A prompt injection is spreading.");
  expect(await barriersOn(page)).toEqual([]);
  await confirm(page, "Resume treasury…", "It is contained.", "Resume");
  await loses(page, banner);
  expect(await gist(act("metrics.read"))).toBe("ALLOW allowed");
});

inBrowser("a revocation that an anchor has not heard of has a notice until it has", async () => {
  const anchor = await standIn(() => ({ ref: "kept" }));
  const { gate, janitor } = await backupDesk({ anchors: [{ namespace: "com.example.registry", url: anchor.url }] });
  const notice = "The anchor com.example.registry has not been told of a revocation";
  const page = await signedIn(gate, `agent/${janitor.agent}`);
  anchor.answer = () => undefined;
  await confirm(page, "Revoke…", "Its key leaked.", "Revoke");
  await sees(page, notice);
  await page.getByRole("dialog").waitFor({ state: "hidden" });
  await visit(page, "ledger", "Credential ended: revoked");
  await page.reload();
  await sees(page, notice);
  expect(await barriersOn(page)).toEqual([]);

  anchor.answer = () => ({ ref: "kept" });
  gate.advance(MINUTE / 2);
  await gate.inner.relay.deliver(janitor.credentialId);
  await loses(page, notice);
});

inBrowser("credentials that expire within a week are counted and listed, the soonest first", async () => {
  const gate = await TestGate.prepare();
  gate.advance(-31 * DAY);
  await gate.serve();
  for (const [name, days] of [
    ["Expired", 3],
    ["Soonest 👩🏽‍💻", 2],
    ["Soon ❤️", 26],
    ["Fresh", 0],
  ]) {
    await gate.admit({ submission: { name } });
    gate.advance(days * DAY);
  }
  const page = await signedIn(gate, "agents");
  await sees(page, "2 credentials expire within 7 days");
  expect(await barriersOn(page)).toEqual([]);
  await page.getByRole("link", { name: "See which" }).click();
  await expect
    .poll(() => rowsOf(page), { timeout: 20_000 })
    .toEqual([expect.stringMatching(/^Soonest 👩🏽‍💻 z6.*Expiring/), expect.stringMatching(/^Soon ❤️ z6.*Expiring/)]);
  const { next } = await gate.supervisor.agents({ expiring: true, limit: 1 });
  expect((await gate.supervisor.agents({ expiring: true, after: next })).items).toMatchObject([{ name: "Soon ❤️" }]);
});
