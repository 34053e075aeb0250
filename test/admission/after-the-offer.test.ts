import { expect, it, vi } from "vitest";
import { KeysUnavailable } from "../../src/crypto/keys.js";
import { refused, TestGate } from "../support/gate.js";
import { counterSignPayload } from "../support/requests.js";

const code = (name) => `agent-admission/issue:${name}`;

/** `counterSign` sends the completed credential without asking for the offer again, as `collect` would. */
async function offered() {
  const gate = await TestGate.start();
  const application = await gate.approved();
  const { connection } = application.client;
  const payload = await counterSignPayload(
    connection.signer,
    await application.client.requestOffer(application.applicationId),
  );
  return { gate, application, counterSign: () => connection.send("counterSign", payload) };
}

it.each([
  ["is removed", () => []],
  ["is moved to another policy", ({ did }) => [{ did, policies: ["elsewhere"] }]],
])("completes no credential if its approver %s after the offer", async (_what, supervisorsFor) => {
  const { gate, application, counterSign } = await offered();
  gate.writeSettings({ supervisors: supervisorsFor(gate.supervisor) });
  await gate.running.reload();

  await refused(counterSign(), code("missingSupervisorGate"));
  await refused(gate.relyingParty.status(application), "agent-admission/status:unknownAgent");
});

it("completes no credential if a ledger fault is found after the offer", async () => {
  const { gate, counterSign } = await offered();
  await gate.inner.ledger.setFault("a test");

  await refused(counterSign(), code("ledgerDoesNotVerify"));
  expect(await gate.db.selectFrom("credentials").select("id").execute()).toEqual([{ id: null }]);
});

it("completes no credential while the agent's proof of it cannot be checked", async () => {
  const { gate, application, counterSign } = await offered();
  const { verifier } = gate.inner;
  const { resolveKeys } = verifier;
  // The first look-up is for the request's own proof.
  vi.spyOn(verifier, "resolveKeys")
    .mockImplementationOnce(resolveKeys)
    .mockRejectedValueOnce(new KeysUnavailable("a test"));

  expect((await refused(counterSign(), "indeterminate")).message).toContain("Your keys");
  await refused(gate.relyingParty.status(application), "agent-admission/status:unknownAgent");
});
