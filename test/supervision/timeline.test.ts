import { beforeAll, expect, it } from "vitest";
import { resultsOf } from "../../src/actions/reported-results.js";
import { HOUR } from "../../src/crypto/time.js";
import { timelineOf } from "../../src/supervision/timeline.js";
import { TestGate } from "../support/gate.js";
import { busyDay } from "../support/history.js";

let gate;
let day;
beforeAll(async () => {
  gate = await TestGate.start();
  day = await busyDay(gate);
});

const kindsBehind = async (id) => (await timelineOf(gate.inner.ledger.sql, id))?.records.map(({ entry }) => entry.kind);

it("finds an application's entries, and no other's, by its id or its credential's", async () => {
  const admission = [
    "applicationOpened",
    "understandingGate",
    "supervisorGate",
    "credentialOffered",
    "credentialIssued",
  ];
  expect(await kindsBehind(day.admitted.applicationId)).toEqual(admission);
  expect(await kindsBehind(day.revoked.credentialId)).toEqual([...admission, "credentialEnded"]);
});

it("finds the escalation, reviews, grant, redemptions and reports from any one of them", async () => {
  const { escalated, granted, redeemed, action } = day;
  const replayed = await gate.relyingParty.redeem(granted.grant, action);
  const { evidenceDigest } = await gate.supervisor.review(escalated, "withdraw");
  const [decided, reviewed, reported] = ["actionDecided", "actionReviewed", "actionReported"];
  for (const id of [...[escalated, granted, redeemed, replayed].map(({ decisionId }) => decisionId), evidenceDigest]) {
    expect(await kindsBehind(id)).toEqual([decided, reviewed, decided, decided, reported, decided, reviewed]);
  }
});

it("finds the chain that a delegation hangs from", async () => {
  const [middle, last] = [gate.newAgent(), gate.newAgent()];
  const terms = { scope: ["invoice.read"], expiresAt: new Date(gate.clock() + HOUR).toISOString() };
  const { delegationId: parent } = await day.admitted.client.delegate({ ...terms, delegate: middle.did });
  const { delegationId } = await middle.delegate({ ...terms, delegate: last.did, parent });
  await gate.supervisor.withdrawDelegation(parent);
  expect(await kindsBehind(delegationId)).toEqual(["authorityDelegated", "authorityDelegated", "delegationWithdrawn"]);
});

it("finds an entry that belongs to nothing else, and nothing for a pattern", async () => {
  const { digest } = await gate.inner.ledger.sql.find("entries", { position: 0 });
  expect(await kindsBehind(digest)).toEqual(["policyPublished"]);
  expect(await kindsBehind("app-%")).toBeUndefined();
});

it.each([
  ["", "unknown"],
  ["enforcement succeeded", "unknown"],
  ["execution succeeded", "succeeded"],
  ["execution unknown", "unknown"],
  ["execution unknown, observation unknown, observation succeeded", "succeeded"],
  ["execution succeeded, observation failed", "failed"],
  ["execution succeeded, observation unknown", "unknown"],
  ["observation succeeded, observation failed", "unknown"],
])("takes the reports [%s] to mean %s", (reports, effect) => {
  const entries = reports.split(", ").map((report) => {
    const [stage, result] = report.split(" ");
    return { kind: "actionReported", decisionId: "dec-1", stage, result };
  });
  expect(resultsOf(entries).effect).toBe(effect);
});
