import { describe, expect, test } from "vitest";
import { DAY, HOUR, MINUTE } from "../../src/crypto/time.js";
import { looksClean } from "../../src/views/cautions.js";
import { backOffice } from "../support/back-office.js";
import { refused, TestGate } from "../support/gate.js";
import { wrong, wrongOn } from "../support/treasury.js";

/** The present state, then each step. */
const story = ({ present, timeline }) => `${present}: ${timeline.map(({ step }) => step).join(" ")}`;
const ADMITTED = "applied passed approved offered issued";

describe("an application", () => {
  const storyOf = async (gate, { applicationId }) => story(await gate.supervisor.application(applicationId));

  test("follows its credential through suspension to expiry", async () => {
    const gate = await TestGate.start();
    const admitted = await gate.admit();
    await gate.supervisor.suspend({ policy: "treasury" }, "Incident.");
    expect(await storyOf(gate, admitted)).toBe(`suspended: ${ADMITTED}`);
    await gate.supervisor.resume({ policy: "treasury" }, "Over.");
    expect(await storyOf(gate, admitted)).toBe(`issued: ${ADMITTED}`);
    gate.advance(31 * DAY);
    expect(await storyOf(gate, admitted)).toBe(`expired: ${ADMITTED} expired`);
  });

  test("keeps the state that version 0.1 gave it, and is found by either state", async () => {
    const gate = await TestGate.start();
    const replaced = await gate.admit();
    const suspended = await gate.admit({ agent: replaced.client });
    await gate.supervisor.suspend({ policy: "treasury" }, "Incident.");
    const listed = async (query) =>
      (await gate.supervisor.list(query)).items.map(({ id, state, present }) => [id, state, present]);
    const both = [
      [suspended.applicationId, "issued", "suspended"],
      [replaced.applicationId, "issued", "replaced"],
    ];
    expect(await listed({ state: "issued" })).toEqual(both);
    expect(await listed({ present: "replaced" })).toEqual([both[1]]);
    expect(await listed({ present: "issued" })).toEqual([]);
  });

  test("ends a day after a later exam's adverse verdict, before any entry says so", async () => {
    const gate = await TestGate.start();
    const admitted = await gate.admit();
    await gate.answered({ agent: admitted.client, answer: wrongOn("cut") });
    expect(await storyOf(gate, admitted)).toBe(`issued: ${ADMITTED}`);
    gate.advance(DAY + MINUTE);
    expect(await storyOf(gate, admitted)).toBe(`ended: ${ADMITTED} adverseVerdict`);
  });

  test("says how it ended without a credential", async () => {
    const gate = await TestGate.start();
    const [unanswered, uncollected, abandoned] = [await gate.apply(), await gate.approved(), await gate.apply()];
    const failed = await gate.apply({ agent: abandoned.client });
    await refused(
      gate.respond(failed, () => "Hm."),
      "agent-admission/respond:answerUnreadable",
    );
    await gate.respond(failed, wrong);
    gate.advance(8 * DAY);
    expect(await Promise.all([unanswered, uncollected, abandoned, failed].map((each) => storyOf(gate, each)))).toEqual([
      "lapsed: applied lapsed",
      "lapsed: applied passed approved lapsed",
      "closed: applied appliedAgain",
      "failed: applied responseRefused failed",
    ]);
  });

  test("names who revoked the credential that closed it", async () => {
    const gate = await TestGate.start();
    const admitted = await gate.admit();
    const { applicationId } = await gate.answered({ agent: admitted.client });
    await gate.supervisor.revoke(admitted, "Drifted.");
    expect((await gate.supervisor.application(applicationId)).timeline.at(-1)).toMatchObject({
      step: "revoked",
      byName: "Supervisor",
      note: "Drifted.",
    });
  });

  test("is clean when it renews the same scope under the same name, and not otherwise", async () => {
    const gate = await TestGate.start({ policy: { maxAttempts: 10 } });
    const { client: agent } = await gate.admit({ submission: { name: "Clerk" } });
    const isClean = async (options) => {
      const { applicationId } = await gate.answered({ agent, ...options });
      return looksClean(await gate.supervisor.application(applicationId));
    };
    expect(await isClean({ submission: { name: "Clerk", again: 1 } })).toBe(true);
    expect(await isClean({ submission: { name: "Treasurer" } })).toBe(false);
    gate.writePolicy(({ tiers }) => ({
      version: "2.0",
      maxAttempts: 10,
      tiers: [tiers[0], tiers[1], { ...tiers[2], scope: tiers[2].scope.filter((each) => each !== "invoice.read") }],
    }));
    await gate.running.reload();
    expect(await isClean({ policy: "treasury/2.0", submission: { name: "Clerk", again: 2 } })).toBe(false);
  });
});

describe("an escalation", () => {
  const POLICY = `
    actions: { pay: { params: { n: number } }, look: { reversible: true } }
    rules: [{ id: pays, action: pay, when: params.n > 0, then: ESCALATE }, { id: looks, action: look, when: "true", then: ESCALATE }]`;

  async function approved(operation = "pay") {
    const gate = await backOffice(POLICY);
    const { ask } = await gate.agent();
    const params = operation === "pay" ? { n: 1 } : undefined;
    const escalated = await ask(operation, params);
    await gate.second.review(escalated, "approve");
    return {
      gate,
      spend: () => ask(operation, params, { approval: escalated.decisionId }),
      withdraw: () => gate.supervisor.review(escalated, "withdraw"),
      view: () => gate.supervisor.escalation(escalated.decisionId),
    };
  }

  test("is withdrawn in time until its grant is redeemed, and keeps its approver", async () => {
    const { gate, spend, withdraw, view } = await approved();
    const granted = await spend();
    expect(await view()).toMatchObject({ state: "spent", execution: "granted" });
    await withdraw();
    expect((await gate.redeem(granted)).outcome).toBe("DENY");
    expect(story(await view())).toBe("withdrawn: escalated approved granted withdrawn");
    expect(await view()).toMatchObject({ decided: "approved", approvedBy: [gate.second.did] });
  });

  test("may have run on its grant alone, if its action is reversible", async () => {
    const { spend, withdraw, view } = await approved("look");
    await spend();
    await withdraw();
    expect(await view()).toMatchObject({ state: "withdrawn", present: "spent", execution: "notReported" });
  });

  test("never ran if its grant lapsed", async () => {
    const { gate, spend, view } = await approved();
    await spend();
    gate.advance(2 * MINUTE);
    expect((await view()).execution).toBe("grantLapsed");
  });

  test("follows the reports on it", async () => {
    const { gate, spend, view } = await approved();
    const granted = await spend();
    await gate.redeem(granted);
    expect((await view()).execution).toBe("notReported");
    await gate.report(granted, "unknown");
    expect((await view()).execution).toBe("unknown");
    await gate.report(granted, "failed", "observation");
    expect((await view()).execution).toBe("failed");
  });

  test("is void once its approver is removed, as the gate then decides, and later lapses", async () => {
    const { gate, spend, view } = await approved();
    await gate.dismiss(gate.second);
    expect((await spend()).reason).toBe("approverRemoved");
    expect(story(await view())).toBe("void: escalated approved");
    expect((await view()).state).toBe("approved");
    gate.advance(HOUR);
    expect(story(await view())).toBe("lapsed: escalated approved lapsed");
  });

  test("shows no refusal that came later, or was of another agent or operation", async () => {
    const gate = await backOffice(POLICY);
    const [one, other] = [await gate.agent(), await gate.agent()];
    await gate.supervisor.review(await other.ask("pay", { n: 1 }), "deny");
    await gate.supervisor.review(await one.ask("look"), "deny");
    const first = await one.ask("pay", { n: 1 });
    await gate.supervisor.review(first, "deny");
    await gate.supervisor.review(await one.ask("pay", { n: 1 }), "deny");
    expect((await gate.supervisor.escalation(first.decisionId)).earlierRefusals).toEqual([]);
  });
});
