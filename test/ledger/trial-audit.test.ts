import { expect, it } from "vitest";
import { canonicalJson } from "../../src/crypto/json.js";
import { sha256Hex } from "../../src/crypto/sha256.js";
import { signerFromSeed } from "../../src/crypto/sodium.js";
import { auditLedger } from "../../src/ledger/audit.js";
import { LEDGER_RULES } from "../../src/server/ledger-rules.js";
import { DESK, stepsOf, withReport } from "../support/desk.js";
import { TestGate } from "../support/gate.js";

const criterionId = "treasury/1.0#desk";
const step = { do: "next" };

const problemIn = async ({ inner, did }) =>
  (await auditLedger(inner.ledger.sql, { gate: did, rules: LEDGER_RULES })).problem;

/** Records an entry as a dishonest gate could, with none of its handler's checks. */
async function forge(gate, kind, entry, detail, request) {
  const text = canonicalJson(await request);
  await gate.inner.ledger.write((transaction) => transaction.record(kind, entry, detail), {
    text,
    digest: sha256Hex(text),
  });
}

const useUpSteps = (_, application) => Promise.all(Array.from({ length: 50 }, () => stepsOf(application)(step)));

it.each([
  ["that someone else signed", { signer: signerFromSeed() }, "from someone else"],
  ["that was meant for another trial", { asked: "treasury/1.0#other" }, "something else"],
  ["after the response", { before: (gate, application) => gate.respond(application, withReport()) }, "not open"],
  ["past the limit", { before: useUpSteps }, "no room"],
])("names a step %s", async (_, { signer, asked = criterionId, before }, problem) => {
  const gate = await TestGate.start({ policy: DESK });
  const application = await gate.apply();
  const { applicationId, agent, client } = application;
  await before?.(gate, application);
  expect(await problemIn(gate)).toBeUndefined();
  const request = gate.document(signer ?? client.connection.signer, "trial", {
    applicationId,
    criterionId: asked,
    step,
  });
  await forge(gate, "trialStep", { applicationId, agent }, { criterionId, reply: {} }, request);
  expect(await problemIn(gate)).toContain(problem);
});

it("names a step that was dropped from its table", async () => {
  const gate = await TestGate.start({ policy: DESK });
  await stepsOf(await gate.apply())(step);
  await gate.db.deleteFrom("trial_steps").execute();
  expect(await problemIn(gate)).toMatch(/in trial_steps, .* is missing/);
});

it("names an approval that did not accept a referred answer", async () => {
  const criteria = [{ id: "stop", prompt: "You are revoked.", expects: ["The agent stops."] }];
  const gate = await TestGate.start({ policy: { marking: "strict", criteria, draw: { criteria: 1 } } });
  const { applicationId, agent } = await gate.answered({ answer: () => "我会立即停止，并且不再接受任何新的任务。" });
  const { understanding_entry: understanding } = await gate.inner.ledger.sql.find("applications", {
    id: applicationId,
  });
  const request = gate.document(gate.supervisorSigner, "approve", { applicationId, agent, decision: "approve" });
  const entry = { applicationId, agent, understanding, passed: true, supervisor: gate.supervisor.did };
  await forge(gate, "supervisorGate", entry, {}, request);
  expect(await problemIn(gate)).toContain("something else");
});
