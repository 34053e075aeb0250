import { join } from "node:path";
import { expect } from "vitest";
import { inviteSupervisor } from "../../src/server/enrolment.js";
import { cli } from "../support/cli.js";
import { TestGate } from "../support/gate.js";
import { inBrowser } from "./browser.js";
import { openFirefox } from "./firefox.js";

async function signsInAndDownloads() {
  const gate = await TestGate.start();
  const { client, agent, applicationId } = await gate.answered({ submission: { name: "Payer" } });
  const firefox = await openFirefox();
  await firefox.goto(inviteSupervisor(gate.inner));
  await firefox.click("Payer");
  await firefox.click("Approve at tier 2");
  await firefox.sees("Approved by you");
  const { credentialId } = await client.collect(applicationId);

  await firefox.goto(`${gate.url}/console/#/agent/${agent}`);
  await firefox.reload();
  await firefox.click("Download bundle");
  const bundle = join(firefox.downloads, `bundle-${credentialId.slice(0, 12)}.json`);
  await expect
    .poll(async () => (await cli(["verify", bundle, "--gate", gate.did])).status, { timeout: 30_000, interval: 500 })
    .toBe(0);

  await firefox.click("Your key");
  await firefox.click("Remove it from this browser");
  await firefox.click("Remove the key");
  await firefox.choose(gate.supervisorKey);
  await firefox.sees(gate.supervisor.did);
  await firefox.click("Ledger");
  await firefox.sees("Verified in this browser");
}

inBrowser("in Firefox a link and a key file each sign in, and a downloaded bundle verifies", signsInAndDownloads, [
  "Firefox",
]);
