import { expect } from "vitest";
import { AgentClient } from "../../src/client/agent.js";
import { RelyingPartyClient } from "../../src/client/relying-party.js";
import { inviteSupervisor } from "../../src/server/enrolment.js";
import { freePort } from "../faults/postgres-programs.js";
import { pay } from "../support/actions.js";
import { expectSoundLedger } from "../support/back-office.js";
import { cli } from "../support/cli.js";
import { describePostgres, newPostgresDatabase } from "../support/database.js";
import { TestGate } from "../support/gate.js";
import { download, inBrowser, newPage, press, rowsOf, sees } from "./browser.js";
import { startNginx } from "./nginx.js";
import { visit } from "./review.js";

describePostgres("behind nginx with TLS, on PostgreSQL", () => {
  inBrowser("a supervisor signs in, admits an agent, approves its payment, and finds it again", async () => {
    const port = await freePort();
    const url = `https://127.0.0.1:${port}`;
    const settings = {
      database: await newPostgresDatabase(),
      publicUrl: url,
      trustProxy: ["127.0.0.1"],
      rateLimit: undefined,
    };
    const gate = await TestGate.start({ settings });
    const fetch = await startNginx(port, gate.url);
    const transport = async (address, request) => {
      const response = await fetch(address, request);
      return { status: response.status, bytes: new Uint8Array(await response.arrayBuffer()) };
    };
    const agent = new AgentClient({ ...gate.connect(), url, transport });
    const service = new RelyingPartyClient({ ...gate.connect(gate.relyingPartySigner), url, transport });
    const application = await gate.answered({ agent, submission: { name: "Payer" } });

    const page = await newPage({ url }, inviteSupervisor(gate.inner), { ignoreHTTPSErrors: true });
    await page.getByRole("link", { name: "Payer" }).click();
    await press(page, "Approve at tier 2");
    await sees(page, "Approved by you");
    await agent.collect(application.applicationId);

    const action = pay(application, 6000);
    const { decisionId } = await agent.decide(action);
    await visit(page, `escalation/${decisionId}`, "The rule large matched");
    await page.getByRole("button", { name: /^Approve/ }).click();
    await sees(page, "Approved by you");
    const granted = await agent.decide(action, { approval: decisionId });
    await service.redeem(granted.grant, action);
    await service.report(granted.decisionId, "execution", "succeeded");

    await visit(page, "activity", "Succeeded");
    expect(await rowsOf(page)).toEqual([expect.stringMatching(/^payment.release "invoice-1" .* Payer z6Mk\S+ ALLOW/)]);
    await visit(page, "ledger", "Verified in this browser");
    expect((await cli(["verify", await download(page, "Download bundle"), "--gate", gate.did])).status).toBe(0);
    expect((await fetch(`${url}/metrics`)).status).toBe(403);
    await expectSoundLedger(gate);
  }, ["Chromium", "nginx"]);
});
