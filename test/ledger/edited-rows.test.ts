import { join } from "node:path";
import Database from "better-sqlite3";
import { expect, it, vi } from "vitest";
import { auditLive } from "../../src/ledger/live-audit.js";
import { auditInBackground, MAX_AUDITED_BEFORE_SERVING } from "../../src/server/background-audit.js";
import { LEDGER_RULES } from "../../src/server/ledger-rules.js";
import { onPostgres } from "../support/database.js";
import { TestGate } from "../support/gate.js";
import { appendFiller } from "../support/store.js";

const read = ({ client }) => client.decide({ operation: "invoice.read" });
const faultOf = async (gate) => (await gate.inner.ledger.head()).fault;
const until = (condition) => vi.waitUntil(condition, { timeout: 40_000 });
const suspend = (gate, { agent }) =>
  gate.supervisor.connection.send("suspend", { policy: "treasury", agent, reason: "An incident." });
const fill = (gate, count) => Promise.all(Array.from({ length: count }, () => appendFiller(gate.inner.ledger)));

/** Returns what puts the tables back as they are now. */
async function saveTables({ db }, ...tables) {
  const saved = await Promise.all(tables.map((table) => db.selectFrom(table).selectAll().execute()));
  return async () => {
    for (const [i, table] of tables.entries()) {
      await db.deleteFrom(table).execute();
      if (saved[i].length > 0) await db.insertInto(table).values(saved[i]).execute();
    }
  };
}

it.each([
  ["revocation", ["credentials", "standings", "status_lists"], (gate, agent) => gate.supervisor.revoke(agent, "Stop.")],
  ["suspension", ["suspensions", "suspension_lists"], suspend],
])("a %s that is undone in the tables grants nothing after a restart", async (_, tables, stop) => {
  const gate = await TestGate.start();
  const admitted = await gate.admit();
  const undo = await saveTables(gate, ...tables);
  await stop(gate, admitted);
  await undo();

  await gate.restart();
  expect(await read(admitted)).toMatchObject({ outcome: "DENY", evaluation: "incomplete" });
  expect(await faultOf(gate)).toContain("the state does not follow from the entries");
  expect((await fetch(`${gate.url}/readyz`)).status).toBe(503);
});

it("a long ledger is served at once, and stops when its audit reaches the edit", async () => {
  const gate = await TestGate.start();
  await gate.admit();
  await fill(gate, MAX_AUDITED_BEFORE_SERVING);
  await gate.db.updateTable("standings").set({ tier: 9 }).execute();

  await gate.restart();
  expect(gate.inner.ledger.fault).toBeNull();
  expect(await until(() => faultOf(gate))).toContain("has tier 9");
});

it.skipIf(onPostgres)("an edit by another program is found while the gate runs, and so is its repair", async () => {
  const gate = await TestGate.start();
  const admitted = await gate.admit();
  const edit = (statement) => new Database(join(gate.home, "ledger/gate.db")).exec(statement).close();

  edit("update standings set tier = tier + 1");
  await until(() => faultOf(gate));
  expect((await read(admitted)).outcome).toBe("DENY");
  edit("update standings set tier = tier - 1");
  await until(async () => !(await faultOf(gate)));
  expect((await read(admitted)).outcome).toBe("ALLOW");
  expect(gate.inner.store.file.wasEdited()).toBe(false);
});

it("writes that are made during an audit are not mistaken for edits", async () => {
  const gate = await TestGate.start();
  const admitted = await gate.admit();
  const before = await gate.size();
  let pauses = 0;
  const pause = async () => void (pauses++ < 40 && (await read(admitted)));
  const { sound, size } = await auditLive(gate.inner.store, { keys: gate.inner.keys, rules: LEDGER_RULES, pause });
  expect([sound, size]).toEqual([true, 2 * before]);
  expect(await gate.size()).toBeGreaterThan(size);
});

it("an audit gives up the thread as it goes, and stops when it is asked to", async () => {
  const gate = await TestGate.start();
  const stop = new AbortController();
  setImmediate(() => stop.abort());
  await expect(auditInBackground(gate.inner, stop.signal)).rejects.toMatchObject({ name: "AbortError" });
});
