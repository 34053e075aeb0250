import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { sql as raw } from "kysely";
import pg from "pg";
import { afterEach, beforeAll, describe, expect, it, vi } from "vitest";
import { canonicalJson } from "../../src/crypto/json.js";
import { mayOverlap } from "../../src/store/reach.js";
import { countRows } from "../../src/store/snapshot.js";
import { prepared } from "../../src/store/sql.js";
import { Writer } from "../../src/store/writer.js";
import { onPostgres } from "../support/database.js";
import { TestGate } from "../support/gate.js";
import { inOneBatch } from "../support/one-batch.js";
import { newStore } from "../support/store.js";

const byAgent = prepared((db, { agent }) =>
  db.selectFrom("submissions").select("digest").where("agent", "=", agent).orderBy("digest", "desc"),
);
const digestsOf = async (sql, agent) => (await sql.lookUp(byAgent, { agent })).map(({ digest }) => digest);

/** From now on, with the connection that sent each. */
function statementsSent() {
  const { mock } = vi.spyOn(pg.Client.prototype, "query");
  return () => mock.calls.map(([text], i) => ({ text, client: mock.contexts[i] }));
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

it("refuses a change to a column that also picks its rows", async () => {
  const { writes } = await newStore();
  await expect(writes.update("submissions", { agent: "a" }, { agent: "b" })).rejects.toThrow("agent is both");
});

it("takes bytes that are equal, and a number and its text, for the same value", () => {
  const reach = (value) => ({ tables: ["t"], matched: ["value"], args: { value } });
  const pairs = [
    [Buffer.of(1), Buffer.of(1)],
    [1, "1"],
    [1, 2],
  ];
  expect(pairs.map(([a, b]) => mayOverlap(reach(a), reach(b)))).toEqual([true, true, false]);
});

it("lets no caller's sorting or popping change what is remembered", async () => {
  const store = await newStore();
  await store.writes.insert("submissions", { digest: "1", agent: "a" });
  await store.transact(async (sql) => {
    (await sql.list("submissions", { agent: "a" })).pop();
    expect(await sql.list("submissions", { agent: "a" })).toHaveLength(1);
  });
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

it("inserts more rows in one write than a statement has room for", async () => {
  const store = await newStore();
  await store.transact(async (sql) => {
    for (let i = 0; i < 33_000; i++) await sql.insert("submissions", { digest: String(i), agent: "a" });
  });
  expect(await countRows(store.reads, "submissions")).toBe(33_000);
});

it.runIf(onPostgres)("does not run a batch again whose connection was ended", async () => {
  const store = await newStore();
  const trigger = `
    create function quit() returns trigger language plpgsql as $$ begin perform pg_terminate_backend(pg_backend_pid()); return null; end $$;
    create trigger quit after insert on submissions execute function quit()`;
  await raw.raw(trigger).execute(store.writes.db);
  const begin = vi.fn(async (sql) => ({ sql, seal: async () => {}, committed: () => {} }));
  const writing = new Writer(store, begin).write(({ sql }) => sql.insert("submissions", { digest: "1", agent: "a" }));
  await expect(writing).rejects.toThrow("the database failed");
  expect(begin).toHaveBeenCalledOnce();
});

it("reads within a batch what it would with nothing remembered or held back", async () => {
  const store = await newStore();
  const [policy_id, agent, position] = [fc.constantFrom("p", "q"), fc.constantFrom("a", "b"), fc.nat(1)];
  const row = fc.record({ policy_id, agent, position }, { noNullPrototype: true });
  const columns = fc.subarray(["policy_id", "agent", "position"], { minLength: 1 });
  const step = fc.tuple(fc.constantFrom("insert", "put", "update", "remove", "list", "list", "list"), row, columns);
  const sorted = (rows) => rows.map(canonicalJson).sort();

  const holds = (steps) =>
    store.transact(async (sql) => {
      let rows = [];
      for (const [verb, row, columns] of steps) {
        const { position, ...key } = row;
        const where = Object.fromEntries(columns.map((column) => [column, row[column]]));
        const within = (where) => (each) => Object.keys(where).every((column) => each[column] === where[column]);
        if (verb === "list") {
          expect(sorted(await sql.list("suspensions", where))).toEqual(sorted(rows.filter(within(where))));
        } else if (verb === "remove") {
          await sql.remove("suspensions", where);
          rows = rows.filter((each) => !within(where)(each));
        } else if (verb === "update") {
          await sql.update("suspensions", { agent: row.agent }, { position });
          rows = rows.map((each) => (each.agent === row.agent ? { ...each, position } : each));
        } else {
          const isNew = verb === "insert" && !rows.some(within(key));
          await (isNew ? sql.insert("suspensions", row) : sql.put("suspensions", key, { position }));
          rows = [...rows.filter((each) => !within(key)(each)), row];
        }
      }
      await sql.run((db) => db.deleteFrom("suspensions"));
    });
  await fc.assert(fc.asyncProperty(fc.array(step, { minLength: 40, maxLength: 60 }), holds), { seed: 1, numRuns: 60 });
});

describe.runIf(onPostgres)("the round trips of one batch", () => {
  let gate, agents;
  let amount = 0;

  beforeAll(async () => {
    gate = await TestGate.start();
    agents = [await gate.admit(), await gate.admit(), await gate.admit()];
  });

  async function batchOf(length, send) {
    let sent;
    const sends = Array.from({ length }, (_, i) => () => send(agents[i % agents.length], i));
    const results = await inOneBatch(gate, sends, () => (sent = statementsSent()));
    const { client } = sent().find(({ text }) => text.includes("begin"));
    const texts = sent().flatMap((each) => (each.client === client ? [each.text] : []));
    vi.restoreAllMocks();
    return { results, texts, roundTrips: texts.indexOf("commit") + 1 };
  }

  const payment = ({ agent }) => ({ agent, operation: "payment.release", params: { amount: ++amount } });

  it("are as many for twenty decisions as for two", async () => {
    const decide = (agent) => agent.client.decide(payment(agent));
    expect([(await batchOf(2, decide)).roundTrips, (await batchOf(20, decide)).roundTrips]).toEqual([10, 10]);
  });

  it("include none for the holds of an action that has none to obey", async () => {
    const { texts } = await batchOf(2, ({ client }) => client.decide({ operation: "invoice.read" }));
    expect(texts.filter((text) => text.includes("unsettled"))).toEqual([]);
  });

  it.each([2, 20])("do not grow with %i guarded calls, but for the hold that each report lifts", async (count) => {
    const { relyingParty } = gate;
    const authorize = (agent) => relyingParty.authorize(payment(agent), { approval: "any", reportWithin: 30 });
    const { results, roundTrips } = await batchOf(count, authorize);
    const report = (_, i) =>
      relyingParty.connection.send("report", {
        decisionId: results[i].decisionId,
        stage: "execution",
        result: "succeeded",
        enforced: true,
      });
    expect([roundTrips, (await batchOf(count, report)).roundTrips - count]).toEqual([13, 13]);
  });
});
