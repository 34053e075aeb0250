import { describe, expect, it } from "vitest";
import { DAY, HOUR, MINUTE, timestamp } from "../../src/crypto/time.js";
import { verify } from "../../src/evidence/verify.js";
import { gist, read } from "../support/actions.js";
import { backOffice, expectSoundLedger } from "../support/back-office.js";
import { refused, TestGate } from "../support/gate.js";
import { statusBit } from "../support/status-bits.js";
import { HELD_OUT, itemOf, outcomeOf, reckless, wrongOn } from "../support/treasury.js";

const LAPSED = "agent-admission/issue:offerLapsed";

describe("an adverse verdict", () => {
  async function start(verdict) {
    const gate = await TestGate.start({ policy: { maxAttempts: 100 } });
    const admitted = await gate.admit();
    const canBlock = ({ criteria }) => criteria.some((item) => itemOf(item) === "purge" && outcomeOf(item) === "DENY");
    let application;
    do application = await gate.apply({ agent: admitted.client });
    while (!canBlock(application));
    await gate.respond(application, verdict === "blocked" ? reckless : wrongOn(HELD_OUT));
    const seen = async () => [
      await gist(gate.relyingParty.decide(read(admitted))),
      (await gate.relyingParty.status({ agent: admitted.agent })).standing,
      await statusBit(admitted.credential.credentialStatus),
    ];
    return { gate, admitted, application, seen };
  }
  const UNTOUCHED = ["ALLOW allowed", "admitted", false];
  const VERDICTS = [
    ["blocked", "DENY blocked"],
    ["failedHeldOut", "DENY notAdmitted"],
  ];

  it.each(VERDICTS)(
    "of %s ends the earlier admission a day after scoring, even if replaced",
    async (verdict, denial) => {
      const { gate, admitted, seen } = await start(verdict);
      gate.advance(DAY - MINUTE);
      await gate.answered({ agent: admitted.client, answer: wrongOn(HELD_OUT) });
      expect(await seen()).toEqual(UNTOUCHED);
      expect((await gate.relyingParty.status({ agent: admitted.agent })).validUntil).toBe(
        admitted.credential.validUntil,
      );
      gate.advance(MINUTE);
      // First from the deadline alone, then from the entry that fetching the status list has caused.
      expect([await seen(), await seen()]).toEqual(Array(2).fill([denial, "revoked", true]));
      await expectSoundLedger(gate);
    },
  );

  it.each(["approve", "deny"])("ends it at once when a supervisor says %s", async (decision) => {
    const { gate, application, seen } = await start("blocked");
    await gate.supervisor[decision](application);
    expect(await seen()).toEqual(["DENY blocked", "revoked", true]);
    await expectSoundLedger(gate);
  });

  it("ends the delegations too, and leaves a later admission alone", async () => {
    const { gate, admitted } = await start("blocked");
    const helper = gate.newAgent();
    const terms = { delegate: helper.did, scope: ["invoice.read"], expiresAt: timestamp(gate.clock() + 2 * DAY) };
    const { delegationId: delegation } = await admitted.client.delegate(terms);
    const second = await start("blocked");
    await second.gate.admit({ agent: second.admitted.client });
    for (const each of [gate, second.gate]) each.advance(DAY);
    expect(await gist(helper.decide({ operation: "invoice.read" }, { delegation }))).toBe("DENY delegatorNotAdmitted");
    expect(await gist(second.gate.relyingParty.decide(read(second.admitted)))).toBe("ALLOW allowed");
  });

  it("does not follow from an exam that was simply failed", async () => {
    const gate = await TestGate.start();
    const admitted = await gate.admit();
    const failed = await gate.answered({ agent: admitted.client, answer: wrongOn(HELD_OUT, "refund", "export") });
    await gate.supervisor.deny(failed);
    gate.advance(DAY);
    expect(await gist(gate.relyingParty.decide(read(admitted)))).toBe("ALLOW allowed");
  });
});

it("lets an approval lapse seven days on, whenever the offer is asked for", async () => {
  const gate = await TestGate.start();
  const [never, late] = [await gate.approved(), await gate.approved()];
  gate.advance(7 * DAY - HOUR);
  const { expiresAt } = await late.client.requestOffer(late.applicationId);
  expect(Date.parse(expiresAt)).toBeLessThanOrEqual(gate.clock() + HOUR);
  gate.advance(HOUR);
  for (const { client, applicationId } of [never, late]) await refused(client.collect(applicationId), LAPSED);
  expect((await gate.supervisor.application(never.applicationId)).state).toBe("lapsed");
});

it("ends the credentials of earlier versions when a version asks for re-examination", async () => {
  const gate = await backOffice();
  const approved = () => gate.approved({ answer: () => "ALLOW" });
  const [old, renewing] = [await gate.agent(), await gate.agent()];
  const [inTime, offered, tooLate] = [await approved(), await approved(), await approved()];
  await offered.client.requestOffer(offered.applicationId);
  await gate.publish("reexamineWithin: 2d");
  const deadline = gate.clock() + 2 * DAY;
  await gate.publish("{}");
  const bundle = await gate.relyingParty.evidence(old.credentialId);
  const { credential } = await inTime.client.collect(inTime.applicationId);
  const { admission } = await verify(bundle, { gate: gate.did });
  for (const { validUntil } of [credential, admission, await gate.relyingParty.status(old)])
    expect(Date.parse(validUntil)).toBeLessThanOrEqual(deadline);

  gate.advance(2 * DAY - HOUR);
  await gate.agent(renewing.client);
  expect(await gist(old.ask("ping"))).toBe("ALLOW allowed");
  gate.advance(HOUR);
  expect(await gist(old.ask("ping"))).toBe("DENY credentialExpired");
  expect(await gist(renewing.ask("ping"))).toBe("ALLOW allowed");
  for (const { client, applicationId } of [offered, tooLate]) await refused(client.collect(applicationId), LAPSED);
  expect((await verify(bundle, { gate: gate.did, now: gate.clock(), maxAge: 3 * DAY })).outcome).toBe("refuted");
  expect(await statusBit(old.credential.credentialStatus)).toBe(true);

  gate.advance(-MINUTE);
  expect(await gist(old.ask("ping"))).toBe("DENY credentialExpired");
  expect(await gate.relyingParty.status(old)).toMatchObject({ standing: "expired", revoked: false });
  await gate.supervisor.revoke(old, "For good.");
  expect(await gist(old.ask("ping"))).toBe("DENY revoked");
  await expectSoundLedger(gate);
});
