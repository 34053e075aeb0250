import { setTimeout as sleep } from "node:timers/promises";
import pg from "pg";
import { afterEach, expect, it, vi } from "vitest";
import { prepared } from "../../src/store/sql.js";
import { Writer } from "../../src/store/writer.js";
import { onPostgres } from "../support/database.js";
import { TestGate } from "../support/gate.js";
import { newStore } from "../support/store.js";

const byAgent = prepared((db, { agent }) =>
  db.selectFrom("submissions").select("digest").where("agent", "=", agent).orderBy("digest", "desc"),
);
const digestsOf = async (sql, agent) => (await sql.lookUp(byAgent, { agent })).map(({ digest }) => digest);

function statementsSent() {
  const spy = vi.spyOn(pg.Client.prototype, "query");
  return () => spy.mock.calls.map(([text]) => text);
}

afterEach(() => vi.restoreAllMocks());

it("looks up again after every kind of change", async () => {
  const store = await newStore();
  const seen = await store.transact(async (sql) => {
    const changes = [
      () => {},
      () => sql.insert("submissions", { digest: "1", agent: "a" }),
      () => sql.put("submissions", { digest: "2" }, { agent: "a" }),
      () => sql.update("submissions", { digest: "1" }, { agent: "b" }),
      () => sql.run((db) => db.insertInto("submissions").values({ digest: "3", agent: "a" })),
      () => sql.remove("submissions", { agent: "a" }),
    ];
    const seen = [];
    for (const change of changes) {
      await change();
      seen.push((await digestsOf(sql, "a")).join(""));
    }
    return seen;
  });
  expect(seen).toEqual(["", "1", "21", "2", "32", ""]);
});

it("remembers a look-up across changes to other tables, but not into the next transaction", async () => {
  const store = await newStore();
  const first = await store.transact(async (sql) => {
    const rows = await sql.lookUp(byAgent, { agent: "a" });
    await sql.insert("suspensions", { policy_id: "p", agent: "a", position: 1 });
    expect(await sql.lookUp(byAgent, { agent: "a" })).toBe(rows);
    return rows;
  });
  await store.writes.insert("submissions", { digest: "1", agent: "a" });
  expect([first, await store.transact((sql) => digestsOf(sql, "a"))]).toEqual([[], ["1"]]);
});

it("shows a reader nothing that is then undone", async () => {
  const store = await newStore();
  let reading;
  const undone = store.transact(async (sql) => {
    await sql.put("submissions", { digest: "1" }, { agent: "a" });
    reading = digestsOf(store.reads, "a");
    await Promise.race([reading, sleep(50)]);
    throw new Error("undone");
  });
  await expect(undone).rejects.toThrow("undone");
  expect(await reading).toEqual([]);
});

it("refuses a statement of a transaction that has ended, even during the next", async () => {
  const store = await newStore();
  const ended = await store.transact(async (sql) => sql);
  await store.transact(async () => {
    await expect(ended.put("submissions", { digest: "1" }, { agent: "a" })).rejects.toThrow("the database failed");
  });
  expect(await digestsOf(store.reads, "a")).toEqual([]);
});

it("gives each of many simultaneous look-ups its own rows, and fails only one that cannot be asked", async () => {
  const store = await newStore();
  const agents = ["a", "NULL", '"{,}\\', ""];
  for (const [i, agent] of agents.entries())
    for (const digest of [`${i}x`, `${i}y`]) await store.writes.insert("submissions", { digest, agent });
  const sent = statementsSent();
  const found = await Promise.allSettled(
    [...agents, "nobody", "a", "\0"].map((agent) => digestsOf(store.reads, agent)),
  );
  expect(found.map(({ value }) => value?.join(""))).toEqual([
    "0y0x",
    "1y1x",
    "2y2x",
    "3y3x",
    "",
    "0y0x",
    onPostgres ? undefined : "",
  ]);
  expect(sent()).toHaveLength(onPostgres ? 2 : 0);
});

it("fails no job for what another's reading ahead does", async () => {
  const writer = new Writer(await newStore(), async (sql) => ({ sql, seal: async () => {}, committed: () => {} }));
  const write = (digest, readAhead) =>
    writer.write(
      ({ sql }) => sql.insert("submissions", { digest, agent: "a" }).then(() => digest),
      "ordinary",
      readAhead,
    );
  const jobs = [write("1", (sql) => digestsOf(sql, "\0")), write("2", () => Promise.reject(new Error("a bug")))];
  expect(await Promise.all(jobs)).toEqual(["1", "2"]);
});

it.runIf(onPostgres)("holds the head for as many round trips for twenty decisions as for two", async () => {
  const gate = await TestGate.start();
  const agents = [await gate.admit(), await gate.admit(), await gate.admit(), await gate.admit()];
  const { store, ledger } = gate.inner;
  const transact = store.transact;
  async function roundTripsFor(count) {
    let sent;
    // The first batch waits until all the decisions are queued behind it.
    vi.spyOn(store, "transact")
      .mockImplementationOnce((run) =>
        vi.waitUntil(() => ledger.waitingWrites === count, 30_000).then(() => transact(run)),
      )
      .mockImplementationOnce((run) => {
        vi.spyOn(performance, "now").mockReturnValue(performance.now());
        sent = statementsSent();
        return transact(run);
      });
    await Promise.all([
      ledger.write(async () => {}, undefined, "urgent"),
      ...Array.from({ length: count }, (_, i) =>
        agents[i % agents.length].client.decide({ operation: "payment.release", params: { amount: i + 1 } }),
      ),
    ]);
    const { length } = sent();
    vi.restoreAllMocks();
    return length;
  }
  expect([await roundTripsFor(2), await roundTripsFor(20)]).toEqual([9, 9]);
});
