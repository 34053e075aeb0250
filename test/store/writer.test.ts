import { setTimeout as sleep } from "node:timers/promises";
import { expect, it } from "vitest";
import { MAX_BATCH, MAX_WAITING, Writer } from "../../src/store/writer.js";
import { newStore } from "../support/store.js";

async function newWriter(seal = async () => {}, maxBatchTime = Infinity) {
  const store = await newStore();
  const commits = [];
  const writer = new Writer(
    store,
    async (sql) => {
      const batch = { sql, jobs: 0, seal, committed: () => commits.push(batch.jobs) };
      return batch;
    },
    maxBatchTime,
  );
  const put = (digest, then = () => digest, priority = "ordinary") =>
    writer.write(async (batch) => {
      batch.jobs++;
      await batch.sql.insert("submissions", { digest, agent: "a" });
      return then();
    }, priority);
  const stored = async () =>
    (await store.reads.db.selectFrom("submissions").select("digest").execute()).map(({ digest }) => digest).sort();
  return { writer, put, stored, commits };
}

const outcomes = async (jobs) => (await Promise.allSettled(jobs)).map(({ value, reason }) => value ?? reason.code);
const fail = (code) => () => Promise.reject(Object.assign(new Error(code), { code }));

it("commits waiting jobs together, up to a batch's limit", async () => {
  const { put, commits, stored } = await newWriter();
  await Promise.all(Array.from({ length: MAX_BATCH + 3 }, (_, i) => put(`job ${i}`)));
  expect(commits).toEqual([MAX_BATCH, 3]);
  expect(await stored()).toHaveLength(MAX_BATCH + 3);
});

it("answers no job, and shows a reader nothing, before the commit", async () => {
  let reading;
  const { put, stored } = await newWriter(async () => {
    // The read may be answered now or wait for the batch. Either way it must not see a write that is then undone.
    reading = stored();
    await Promise.race([reading, sleep(100)]);
    throw new Error("no commit follows");
  });
  expect(await outcomes([put("a")])).toEqual(["storeUnavailable"]);
  expect(await reading).toEqual([]);
});

it("undoes a job that fails part-way, and keeps its neighbours", async () => {
  const { put, stored } = await newWriter();
  expect(await outcomes([put("a"), put("b", fail("halfDone")), put("c")])).toEqual(["a", "halfDone", "c"]);
  expect(await stored()).toEqual(["a", "c"]);
});

it("keeps the neighbours of a job whose statement the database refuses", async () => {
  const { put, stored } = await newWriter();
  expect(await outcomes([put("a"), put("a"), put("b")])).toEqual(["a", "storeUnavailable", "b"]);
  expect(await stored()).toEqual(["a", "b"]);
});

it("does not run a batch again for a refusal that wrote nothing", async () => {
  const { writer, put } = await newWriter();
  let runs = 0;
  expect(await outcomes([put("a", () => ++runs), writer.write(fail("refused"))])).toEqual([1, "refused"]);
});

it("fails every job of a batch that cannot be sealed, and then goes on", async () => {
  const seals = [fail("diskFull"), async () => {}];
  const { put, stored } = await newWriter(() => seals.shift()());
  expect(await outcomes([put("a"), put("b")])).toEqual(["storeUnavailable", "storeUnavailable"]);
  await put("c");
  expect(await stored()).toEqual(["c"]);
});

it("refuses a job at once when the queue is full, and drops none that it took", async () => {
  const { writer } = await newWriter();
  const taken = Array.from({ length: MAX_WAITING }, () => writer.write(async () => "done"));
  await expect(writer.write(async () => "done")).rejects.toThrow("too many writes are waiting");
  expect(writer.waiting).toBe(MAX_WAITING);
  expect(new Set(await Promise.all(taken))).toEqual(new Set(["done"]));
  expect(await writer.write(async () => "room again")).toBe("room again");
});

it("takes an urgent job when the ordinary queue is full, and runs it first", async () => {
  const { writer } = await newWriter();
  let runs = 0;
  const ordinary = Array.from({ length: MAX_WAITING }, () => writer.write(async () => ++runs));
  expect(await writer.write(async () => ++runs, "urgent")).toBe(1);
  await Promise.all(ordinary);
});

it("gives an urgent job a batch that no ordinary one can undo", async () => {
  const { writer, put } = await newWriter();
  const order = [];
  const jobs = [put("a", fail("halfDone")), writer.write(async () => order.push("ordinary"))];
  await outcomes([...jobs, put("b", () => order.push("urgent"), "urgent")]);
  expect(order).toEqual(["urgent", "ordinary"]);
});

it("ends a batch whose time is up, so that an urgent job waits for one slow job and not for all", async () => {
  const { put, commits } = await newWriter(undefined, 0);
  const order = [];
  const later = [];
  const first = put("a", () => later.push(put("urgent", () => order.push("urgent"), "urgent")));
  await Promise.all([first, ...["b", "c"].map((name) => put(name, () => order.push(name)))]);
  await Promise.all(later);
  expect([order, commits]).toEqual([
    ["urgent", "b", "c"],
    [1, 1, 1, 1],
  ]);
});
