import { expect, it } from "vitest";
import { MINUTE, SECOND } from "../../../src/crypto/time.js";
import { read } from "../../support/actions.js";
import { TestGate } from "../../support/gate.js";
import { cosigned, eventually, faultOf, standInWitness, witnessKey } from "../../support/witness.js";

/** With its clock stopped, a gate sends only what is due at once. */
async function witnessedGate(...witnesses) {
  const gate = await TestGate.prepare({ settings: { witnesses: witnesses.map(({ setting }) => setting) } });
  return gate.stopClock().serve();
}

async function round({ inner: { witnessRelay } }) {
  await witnessRelay.idle();
  await witnessRelay.startDue();
  await witnessRelay.idle();
}

const owed = (gate) => gate.inner.ledger.sql.list("outbox", { subject: "checkpoint" });
const problems = (gate) => gate.logs.filter(({ msg }) => msg === "delivery failed").map(({ problem }) => problem);

it("sends an admission at once, other entries after five seconds, and the same head after ten minutes", async () => {
  const witness = await standInWitness();
  const gate = await witnessedGate(witness);
  const admitted = await gate.admit();
  await cosigned(gate, witness);
  await admitted.client.decide(read(admitted));
  for (const [pause, sent] of [
    [5 * SECOND - 1, 0],
    [1, 1],
    [10 * MINUTE - 1, 0],
    [1, 1],
  ]) {
    const before = witness.requests.length;
    gate.advance(pause);
    await round(gate);
    expect(witness.requests.length - before).toBe(sent);
  }
  expect(witness.tree.size).toBe(await gate.size());
  expect(await (await fetch(`${gate.url}/metrics`)).text()).toContain(
    `${witness.key.split("+")[1]}"} ${witness.tree.size}\n`,
  );
  expect(new Set(witness.statuses)).toEqual(new Set([200]));
  expect([await owed(gate), problems(gate)]).toEqual([[], []]);
});

it("admits, serves the other witness and stops, while one witness hangs", async () => {
  const [hanging, healthy] = [await standInWitness("hanging.example.com"), await standInWitness()];
  const gate = await witnessedGate(hanging, healthy);
  hanging.before = () => new Promise(() => {});
  await gate.admit();
  await eventually(() => expect(hanging.requests).toHaveLength(2));
  const { credentialId } = await gate.admit();
  await cosigned(gate, healthy);
  expect((await gate.relyingParty.evidence(credentialId)).status.witnessed).toHaveLength(2);
  expect(problems(gate)).toEqual([]);

  hanging.before = undefined;
  await gate.restart();
  await cosigned(gate, hanging);
});

it("backs off from a witness that fails, until an admission, and forgets one that is no longer listed", async () => {
  const witness = await standInWitness();
  witness.before = () => [403, ""];
  const gate = await witnessedGate(witness);
  await round(gate);
  expect(problems(gate)).toEqual([expect.stringContaining("admission-gate ledger key")]);
  for (let i = 0; i < 8; i++) {
    gate.advance(MINUTE);
    await round(gate);
  }
  expect(await owed(gate)).toMatchObject([{ attempts: 9, due_at: gate.clock() + MINUTE }]);
  await gate.admit();
  await round(gate);
  expect([witness.requests.length, await faultOf(gate)]).toEqual([10, null]);

  gate.writeSettings({ witnesses: [] });
  await gate.running.reload();
  await round(gate);
  expect(await owed(gate)).toEqual([]);
});

it("keeps nothing but a co-signature of its own checkpoint by the listed key, and takes no other answer for a fault", async () => {
  const witness = await standInWitness();
  const other = "did:key:other\n1\nAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA=\n\n";
  const answers = [
    [({ checkpoint }) => [200, witnessKey().cosign(checkpoint)], "no co-signature by the key"],
    [() => [200, witness.cosign(other)], "does not match the checkpoint"],
    [() => [200, `\n${other}${witness.cosign(other)}`], "does not match the checkpoint"],
    [({ checkpoint }) => [200, witness.cosign(checkpoint, 2n ** 62n)], "does not match the checkpoint"],
    [() => [200, "<html>Welcome</html>"], "no co-signature by the key"],
    [() => [200, "x".repeat(20_000)], "over 16384 bytes"],
    [() => [409, "Conflict 99"], "named no size"],
    [() => [409, "1\n"], "in a row"],
    [() => [503, ""], "status 503"],
  ];
  witness.before = () => [500, ""];
  const gate = await witnessedGate(witness);
  for (const [answer, problem] of answers) {
    witness.before = answer;
    gate.advance(MINUTE);
    await round(gate);
    expect(problems(gate).at(-1)).toContain(problem);
  }
  expect([await gate.db.selectFrom("witnesses").selectAll().execute(), await faultOf(gate)]).toEqual([[], null]);

  witness.before = ({ checkpoint }) => [200, witnessKey().cosign(checkpoint) + witness.cosign(checkpoint, 1000)];
  gate.advance(MINUTE);
  await round(gate);
  const { checkpoint } = await gate.inner.ledger.head();
  expect(await (await fetch(`${gate.url}/ledger/witnessed`)).json()).toEqual({
    size: await gate.size(),
    witnessed: [{ checkpoint: checkpoint + witness.cosign(checkpoint, 1000), consistency: [] }],
  });
  for (const size of ["99", "-1", "many"])
    expect((await fetch(`${gate.url}/ledger/witnessed?size=${size}`)).status).toBe(400);
});

it("raises no fault when another server has shown the witness a later head meanwhile", async () => {
  const witness = await standInWitness();
  const gate = await witnessedGate(witness);
  witness.before = async () => {
    witness.before = undefined;
    await gate.apply();
    const [, size, root] = (await gate.inner.ledger.head()).checkpoint.split("\n");
    witness.tree = { size: Number(size), root: Buffer.from(root, "base64") };
  };
  await gate.admit();
  await eventually(() => expect(witness.statuses).toEqual([200, 409, 200]));
  await cosigned(gate, witness);
  expect(await faultOf(gate)).toBeNull();
});

it("starts again with a witness that has lost its memory", async () => {
  const witness = await standInWitness();
  const gate = await witnessedGate(witness);
  witness.tree = { size: 0 };
  await gate.admit();
  await cosigned(gate, witness);
  expect([witness.statuses, await faultOf(gate)]).toEqual([[200, 409, 200], null]);
});
