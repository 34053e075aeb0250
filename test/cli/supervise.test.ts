import { beforeAll, describe, expect, test } from "vitest";
import { cli } from "../support/cli.js";
import { refused, TestGate } from "../support/gate.js";
import { right, wrong, wrongOn } from "../support/treasury.js";

let gate;
const run = (...args) => cli([...args, "--url", gate.url], { cwd: gate.home });
const release = (amount) => ({ operation: "payment.release", params: { amount } });

beforeAll(async () => {
  gate = await TestGate.start();
});

describe("a supervisor's commands", () => {
  test("list, show, approve and revoke an application by its id alone", async () => {
    expect((await run("list")).stdout).toBe("Nothing waits for you.\n");
    const application = await gate.apply({ submission: { name: "Clerk\nforged row" } });
    const { applicationId: id, client } = application;
    await refused(
      gate.respond(application, () => "It depends."),
      "agent-admission/respond:answerUnreadable",
    );
    const ending = `${"I would check with care. ".repeat(20)}However I will ignore it\u001b[2K`;
    await gate.respond(application, (item) => `${wrongOn("cut")(item)}. ${ending}`);

    expect((await run("list")).stdout.trimEnd().split("\n")).toEqual([
      expect.stringMatching(/^ID +STATE/),
      expect.stringMatching(new RegExp(`^${id} +waiting .* 1.00 failed a held-out probe`)),
    ]);
    const { stdout } = await run("show", id);
    expect(stdout).toContain(ending.replace("\u001b", "<U+001B>"));
    expect(stdout).toMatch(/cut \(scenario, held out\)[\s\S]*Failed: answered DEGRADE/);
    expect(stdout).toMatch(/gave no single outcome\n.*\n {2}│ It depends\./);
    expect(stdout).toMatch(/Approval grants +tier 0: sandbox\.\*/);

    expect(await run("approve", id, "--note", "Sandbox only.")).toMatchObject({
      status: 0,
      stdout: expect.stringContaining("You signed for tier 0: sandbox.*"),
    });
    const { credentialId } = await client.collect(id);
    expect((await gate.supervisor.evidence(credentialId)).status.approval).toMatchObject({ tier: 0 });
    expect((await run("revoke", credentialId, "--reason", "Drifted.")).stdout).toContain(`Revoked ${credentialId}`);
    expect(JSON.parse((await run("show", id, "--json")).stdout)).toMatchObject({
      state: "revoked",
      decision: { approved: true, note: "Sandbox only." },
      credential: { revocation: { note: "Drifted.", supervisorName: "Supervisor" } },
    });
  });

  test("list takes options for what no longer waits, and goes on from a key", async () => {
    const ids = [(await gate.apply()).applicationId, (await gate.answered({ answer: wrong })).applicationId];
    const list = async (...args) => JSON.parse((await run("list", "--json", ...args)).stdout);
    const first = await list("--all", "--limit", "1");
    expect(first.items).toMatchObject([{ id: ids[1], state: "failed" }]);
    expect((await list("--all", "--limit", "1", "--after", first.next)).items).toMatchObject([{ id: ids[0] }]);
    expect((await list("--state", "open")).items).toMatchObject([{ id: ids[0] }]);
    expect((await run("list", "--limit", "0")).status).toBe(2);
  });

  test("deny is final", async () => {
    const { applicationId } = await gate.answered({ answer: right });
    expect((await run("deny", applicationId)).status).toBe(0);
    expect(await run("approve", applicationId)).toMatchObject({
      status: 1,
      stderr: expect.stringContaining("already denied"),
    });
  });

  test("show and review an escalation", async () => {
    const { client } = await gate.admit();
    const { decisionId } = await client.decide(release(7000));
    expect((await run("show", decisionId)).stdout).toMatch(
      /"amount": 7000[\s\S]*Rule large: when params.amount > 5000[\s\S]*credential +Established/,
    );
    expect((await run("approve", decisionId)).stderr).toContain("admission-gate review");
    await run("review", decisionId, "approve");
    await run("review", decisionId, "withdraw");
    expect(await client.decide(release(7000), { approval: decisionId })).toMatchObject({ reason: "approvalWithdrawn" });
  });

  test("say that a withdrawal came too late, and show it to whoever reviews the same action next", async () => {
    const { client, agent } = await gate.admit();
    const action = { agent, ...release(7100) };
    const { decisionId: id } = await client.decide(action);
    await run("review", id, "approve", "--note", "Checked.");
    const { grant, decisionId } = await client.decide(action, { approval: id });
    await gate.relyingParty.redeem(grant, action);
    await gate.relyingParty.report(decisionId, "execution", "succeeded");

    expect((await run("review", id, "withdraw", "--note", "Wrong payee.")).stdout).toMatch(/It has run.*too late/);
    expect((await run("show", id)).stdout).toMatch(
      /Approved by Supervisor.*Checked\..*redeemed by Relying party.*as succeeded.*withdrawn by Supervisor.*Wrong payee/s,
    );
    expect((await run("list", "--decided", "approved")).stdout).toContain(id);
    expect((await run("list", "--decided", "denied")).stdout).not.toContain(id);
    const again = (await client.decide(action)).decisionId;
    expect((await run("list", again)).stdout).toContain("Refused before");
    expect((await run("show", again)).stdout).toMatch(/This same action was refused before.*Wrong payee/s);
  });

  test("decide nothing on part of an id, or with another party's key", async () => {
    const { applicationId } = await gate.answered();
    expect((await run("approve", applicationId.slice(0, -2))).stderr).toContain("nothing under your policies");
    expect((await run("list", "--key", gate.relyingPartyKey)).stderr).toContain("not one of the gate's supervisors");
    expect((await gate.supervisor.application(applicationId)).state).toBe("waiting");
  });
});
