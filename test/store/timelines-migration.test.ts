import { sql } from "kysely";
import { expect, it } from "vitest";
import { pay } from "../support/actions.js";
import { expectSoundLedger } from "../support/back-office.js";
import { TestGate } from "../support/gate.js";

it("finds the closings and approvals that were recorded before the tables pointed to them", async () => {
  const gate = await TestGate.start();
  const { applicationId: credentialId, agent } = await gate.approved();
  await gate.supervisor.revoke({ credentialId, agent }, "Too soon.");
  const payer = await gate.admit();
  for (const [i, reviews] of [["approve", "withdraw"], ["approve"], ["deny"]].entries()) {
    const escalated = await payer.client.decide(pay(payer, 6000 + i));
    for (const review of reviews) await gate.supervisor.review(escalated, review);
  }
  const undo = `
    alter table applications drop column closed_entry;
    alter table escalations drop column approval_entry;
    drop index escalations_by_agent;
    drop index decisions_by_escalation;
    delete from kysely_migration where name = '004-timelines'`;
  for (const statement of undo.split(";")) await sql.raw(statement).execute(gate.db);

  await gate.restart();
  const approvals = await gate.db.selectFrom("escalations").select("approval_entry").orderBy("position").execute();
  expect(approvals.map(({ approval_entry }) => approval_entry !== null)).toEqual([true, true, false]);
  await expectSoundLedger(gate);
});
