import { expect, it } from "vitest";
import { auditLedger } from "../../src/ledger/audit.js";
import { auditInBackground } from "../../src/server/background-audit.js";
import { LEDGER_RULES } from "../../src/server/ledger-rules.js";
import { TestGate } from "../support/gate.js";
import { appendFiller, ledgerOn } from "../support/store.js";

const headOf = (gate) => gate.db.selectFrom("head").selectAll().executeTakeFirstOrThrow();
const read = ({ client }) => client.decide({ operation: "invoice.read" });

const HEADS = {
  "with another edge": ({ db }, { frontier }) =>
    db
      .updateTable("head")
      .set({ frontier: Buffer.alloc(frontier.length, 7) })
      .execute(),
  "with another size": ({ db }, { size }) =>
    db
      .updateTable("head")
      .set({ size: size + 1 })
      .execute(),
  "with a forged checkpoint": ({ db }, { checkpoint, size }) =>
    db
      .updateTable("head")
      .set({ checkpoint: checkpoint.replace(`\n${size}\n`, `\n${size + 1}\n`), size: size + 1 })
      .execute(),
  "with no checkpoint": ({ db }) => db.updateTable("head").set({ checkpoint: null }).execute(),
  async "rolled back to one that it did sign"({ db }, _head, earlier) {
    await db.deleteFrom("entries").where("position", ">=", earlier.size).execute();
    await db.deleteFrom("decisions").execute();
    await db.updateTable("head").set(earlier).execute();
  },
};

it.each(Object.keys(HEADS))("never signs a head %s, allows nothing, and still revokes", async (name) => {
  const gate = await TestGate.start();
  const admitted = await gate.admit();
  const approved = await gate.approved();
  const earlier = await headOf(gate);
  expect((await read(admitted)).outcome).toBe("ALLOW");
  await HEADS[name](gate, await headOf(gate), earlier);
  const { checkpoint } = await headOf(gate);

  expect(await read(admitted)).toMatchObject({ outcome: "DENY", evaluation: "incomplete" });
  await expect(approved.client.collect(approved.applicationId)).rejects.toThrow();
  expect(await gate.supervisor.revoke(admitted, "Stop it.")).toMatchObject({ revoked: true });
  expect(await gate.db.selectFrom("credentials").select("ended_by").execute()).toEqual([{ ended_by: "revoked" }]);

  await gate.restart();
  await auditInBackground(gate.inner);
  expect(await headOf(gate)).toMatchObject({ checkpoint, fault: expect.any(String) });
  expect((await auditLedger(gate.inner.ledger.sql, { gate: gate.did, rules: LEDGER_RULES })).sound).toBe(false);
});

it("does not sign a fork of the same size, though the fork is sound and its own key signed it", async () => {
  const gate = await TestGate.start();
  const admitted = await gate.admit();
  const common = await headOf(gate);
  await appendFiller(gate.inner.ledger);

  await gate.db.deleteFrom("entries").where("position", ">=", common.size).execute();
  await gate.db.updateTable("head").set(common).execute();
  await appendFiller(ledgerOn(gate.inner.store, gate.inner.signer));
  const { checkpoint } = await headOf(gate);

  expect(await read(admitted)).toMatchObject({ outcome: "DENY", evaluation: "incomplete" });
  expect(await headOf(gate)).toMatchObject({ checkpoint, fault: expect.stringContaining("no longer extends") });
});

it("stops allowing when the background audit finds a fault, and goes on only once it is mended", async () => {
  const gate = await TestGate.start();
  const admitted = await gate.admit();
  const { detail } = await gate.inner.ledger.sql.find("entries", { position: 2 });
  const setDetail = (text) => gate.db.updateTable("entries").set({ detail: text }).where("position", "=", 2).execute();

  await setDetail(`${detail} `);
  await auditInBackground(gate.inner);
  await gate.restart();
  await auditInBackground(gate.inner);
  expect((await headOf(gate)).fault).toBe("entry 2: its detail does not match its commitment");
  expect(await read(admitted)).toMatchObject({ outcome: "DENY", evaluation: "incomplete" });

  await setDetail(detail);
  expect((await read(admitted)).outcome).toBe("DENY");
  await auditInBackground(gate.inner);
  expect((await headOf(gate)).fault).toBeNull();
  expect((await read(admitted)).outcome).toBe("ALLOW");
  expect(await auditLedger(gate.inner.ledger.sql, { gate: gate.did, rules: LEDGER_RULES })).toMatchObject({
    sound: true,
  });
});

it("gives no proof from a tree that has been edited", async () => {
  const gate = await TestGate.start();
  await gate.admit();
  await gate.db
    .updateTable("entries")
    .set({ subtrees: Buffer.alloc(32) })
    .where("position", "=", 0)
    .execute();
  const { digest } = await gate.inner.ledger.sql.find("entries", { position: 1 });
  expect((await fetch(`${gate.url}/ledger/entries/${digest}`)).status).toBe(503);
});
