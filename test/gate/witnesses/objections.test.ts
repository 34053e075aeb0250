import { expect, it } from "vitest";
import { MINUTE } from "../../../src/crypto/time.js";
import { auditInBackground } from "../../../src/server/background-audit.js";
import { gist, read } from "../../support/actions.js";
import { TestGate } from "../../support/gate.js";
import { keepLedger } from "../../support/older-copy.js";
import { cosigned, eventually, faultOf, standInWitness } from "../../support/witness.js";

it("finds a rollback before it serves, and goes on once the newer ledger is back", async () => {
  const witness = await standInWitness();
  const gate = await TestGate.start({ settings: { database: undefined, witnesses: [witness.setting] } });
  const admitted = await gate.admit();
  await cosigned(gate, witness);
  const rollBack = await keepLedger(gate);
  await gate.supervisor.revoke(admitted, "It strayed.");
  const putBack = await keepLedger(gate);
  await cosigned(gate, witness);

  await rollBack();
  expect(await gist(admitted.client.decide(read(admitted)))).toBe("DENY evaluationIncomplete");
  const { size } = witness.tree;
  expect(await faultOf(gate)).toContain(`holds ${size} entries, but the ledger has only ${size - 1}`);
  await putBack();
  expect(await faultOf(gate)).toBeNull();
});

async function objectedTo() {
  const [objecting, other] = [await standInWitness(), await standInWitness("other.example.com")];
  const gate = await TestGate.start({ settings: { witnesses: [objecting.setting, other.setting] } });
  objecting.before = () => [422, ""];
  const admitted = await gate.admit();
  await eventually(async () => expect(await faultOf(gate)).toContain("refused the proof"));
  await gate.inner.witnessRelay.idle();
  return { gate, objecting, other, admitted };
}

it("holds a 422 as a fault through an audit and a restart, until that witness co-signs", async () => {
  const { gate, objecting, other, admitted } = await objectedTo();
  objecting.before = () => [503, ""];
  await auditInBackground(gate.inner);
  expect(gate.inner.ledger.fault).toContain("refused the proof");

  const sent = other.requests.length;
  await gate.supervisor.revoke(admitted, "It strayed.");
  gate.advance(MINUTE);
  await gate.restart();
  expect((await fetch(`${gate.url}/readyz`)).status).toBe(503);
  expect(other.requests).toHaveLength(sent);

  objecting.before = undefined;
  await eventually(() => expect(gate.inner.ledger.fault).toBeNull());
  await gate.admit();
  await cosigned(gate, other);
});

it("raises the fault again if a server without that witness lifts it, and not once it is unlisted", async () => {
  const { gate, objecting, other } = await objectedTo();
  objecting.before = () => [503, ""];
  await gate.inner.ledger.setFault(null);
  await eventually(async () => expect(await faultOf(gate)).toContain("refused the proof"));

  gate.writeSettings({ witnesses: [other.setting] });
  await gate.restart();
  const { credentialId } = await gate.admit();
  expect((await gate.relyingParty.evidence(credentialId)).status.witnessed).toHaveLength(1);
});

it.each([
  ["no size", () => ""],
  ["that size", (size) => `${size}\n`],
])("finds a fork of the witness's own size from a 409 that names %s", async (_, bodyFor) => {
  const witness = await standInWitness();
  const gate = await TestGate.start({ settings: { witnesses: [witness.setting] } });
  await cosigned(gate, witness);
  witness.before = ({ old }) => [409, bodyFor(old)];
  await gate.restart();
  await eventually(async () => expect(await faultOf(gate)).toContain("holds other entries"));
});

it("takes a 409 with no size for no fault when the ledger has grown", async () => {
  const witness = await standInWitness();
  witness.before = () => [409, ""];
  const gate = await TestGate.start({ settings: { witnesses: [witness.setting] } });
  await eventually(() => expect(witness.statuses.length).toBeGreaterThan(1));
  expect(await faultOf(gate)).toBeNull();
});
