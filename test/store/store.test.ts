import { sql } from "kysely";
import { expect, it } from "vitest";
import { copyStore } from "../../src/store/copy.js";
import { TABLE_KEYS } from "../../src/store/schema.js";
import { countRows, inSnapshot, pagesOf } from "../../src/store/snapshot.js";
import { openReadOnly, openStore } from "../../src/store/store.js";
import { onPostgres } from "../support/database.js";
import { appendFiller, ledgerOn, newLocation, newStore } from "../support/store.js";

it("keeps its data when opened again, by two servers at once", async () => {
  const location = await newLocation();
  await appendFiller(ledgerOn(await newStore(location)));
  for (const { reads } of await Promise.all([newStore(location), newStore(location)])) {
    expect([await countRows(reads, "head"), await countRows(reads, "entries")]).toEqual([1, 1]);
  }
});

it("refuses a database that a newer version has migrated, to write or to read", async () => {
  const location = await newLocation();
  const { writes } = await newStore(location);
  await sql`insert into kysely_migration values ('999-future', '2999-01-01T00:00:00.000Z')`.execute(writes.db);
  await expect(openStore(location)).rejects.toThrow("a newer version of admission-gate");
  await expect(openReadOnly(location)).rejects.toThrow("a newer version of admission-gate");
});

it("waits for the disk at each commit", async () => {
  const setting = onPostgres ? sql`show synchronous_commit` : sql`pragma synchronous`;
  const { rows } = await (await newStore()).transact(({ db }) => setting.execute(db));
  expect(Object.values(rows[0])).toEqual([onPostgres ? "on" : 2]);
});

it("neither writes nor makes tables through a connection for reading", async () => {
  const location = await newLocation();
  await expect(openReadOnly(location)).rejects.toMatchObject({ code: "storeUnavailable" });
  await newStore(location);
  const reader = await openReadOnly(location);
  const write = inSnapshot(reader.sql, (snapshot) => snapshot.update("head", { id: 1 }, { size: 5 }));
  await expect(write).rejects.toThrow(/read.?only/);
  await reader.close();
});

it("shows a snapshot none of the writes made while it is open", async () => {
  const location = await newLocation();
  const store = await newStore(location);
  const auditor = await openReadOnly(location);
  const counts = await inSnapshot(auditor.sql, async (snapshot) => {
    const before = await countRows(snapshot, "entries");
    await appendFiller(ledgerOn(store));
    return [before, await countRows(snapshot, "entries")];
  }).finally(auditor.close);
  expect([...counts, await countRows(store.reads, "entries")]).toEqual([0, 0, 1]);
});

it("has a key for every table, so that a copy leaves none out", async () => {
  const tables = await (await newStore()).reads.db.introspection.getTables();
  expect(Object.keys(TABLE_KEYS).sort()).toEqual(tables.map(({ name }) => name).sort());
});

it("pages through every row once, in a collation that is not the order of bytes", async () => {
  const { writes } = await newStore();
  if (onPostgres) await sql`alter table standings alter agent type text collate "und-x-icu"`.execute(writes.db);
  const rows = Array.from({ length: 300 }, (_, i) => ({
    agent: ["a", "B", "b", "A-", "_c"][i % 5],
    policy_id: `p${i}`,
    ...{ position: i, state: "admitted", tier: 1 },
  }));
  await writes.db.insertInto("standings").values(rows).execute();
  const seen = [];
  for await (const page of pagesOf(writes, "standings")) seen.push(...page.map(({ position }) => position));
  expect(seen.sort((a, b) => a - b)).toEqual(rows.map(({ position }) => position));
});

it("copies all or nothing, and only into an empty database", async () => {
  const [source, target] = [await newStore(), await newStore()];
  await appendFiller(ledgerOn(source));
  const copy = (check) => copyStore(source.reads, target.writes, { check });

  await expect(copy(() => Promise.reject(new Error("unsound")))).rejects.toThrow("unsound");
  expect(await countRows(target.reads, "entries")).toBe(0);
  await copy(async () => {});
  await expect(copy(async () => {})).rejects.toMatchObject({ code: "targetNotEmpty" });
  expect(await target.reads.find("head", { id: 1 })).toEqual(await source.reads.find("head", { id: 1 }));
});
