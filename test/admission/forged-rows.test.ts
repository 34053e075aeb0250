import { beforeAll, expect, it } from "vitest";
import { gist, read } from "../support/actions.js";
import { refused, TestGate } from "../support/gate.js";
import { HELD_OUT, wrongOn } from "../support/treasury.js";

// Someone who can write to the tables makes an application say what its own entries do not.

let gate;
const colleague = "did:web:colleague.example";
beforeAll(async () => {
  gate = await TestGate.prepare();
  gate.writeSettings({ supervisors: [...gate.settings.supervisors, { did: colleague }] });
  await gate.serve();
});

const rowOf = ({ applicationId }) => gate.inner.ledger.sql.find("applications", { id: applicationId });

async function expectNoOffer({ client, applicationId }, changes, code = "evidenceNotInLedger") {
  await gate.db.updateTable("applications").set(changes).where("id", "=", applicationId).execute();
  await refused(client.requestOffer(applicationId), `agent-admission/issue:${code}`);
}

it("takes neither result from the same agent's earlier application, and leaves its admission alone", async () => {
  const admitted = await gate.admit();
  const { understanding_entry, supervisor_entry } = await rowOf(admitted);
  await expectNoOffer(await gate.approved({ agent: admitted.client }), { understanding_entry, supervisor_entry });
  expect(await gist(admitted.client.decide(read(admitted)))).toBe("ALLOW allowed");
});

it("does not offer a credential in the name of another application's agent", async () => {
  const [other, application] = [await gate.apply(), await gate.approved()];
  const { position } = await rowOf(other);
  await gate.db.deleteFrom("applications").where("id", "=", other.applicationId).execute();
  await expectNoOffer(application, { position });
});

it("does not hand one agent's application to another", async () => {
  const [{ applicationId }, client] = [await gate.approved(), gate.newAgent()];
  await expectNoOffer({ client, applicationId }, { agent: client.did });
});

it("does not credit an approval to another supervisor", async () => {
  await expectNoOffer(await gate.approved(), { supervisor: colleague });
});

it("does not take a denial for an approval", async () => {
  const application = await gate.answered();
  await gate.supervisor.deny(application, "No.");
  await expectNoOffer(application, { approved: 1, state: "approved" });
});

it("does not take a failed held-out probe for a validation, even at tier 0", async () => {
  await expectNoOffer(
    await gate.approved({ answer: wrongOn(HELD_OUT) }),
    { verdict: "validated" },
    "tierScopeMismatch",
  );
});
