import fc from "fast-check";
import { CompiledQuery, sql as raw } from "kysely";
import pg from "pg";
import { expect, it, onTestFinished, vi } from "vitest";
import { appendTerm, changeState, readSeries } from "../../../src/actions/history/series.js";
import { grantExpiry } from "../../../src/gate/grants.js";
import { onPostgres } from "../../support/database.js";
import { newStore } from "../../support/store.js";

const state = fc.constantFrom("counted", "reserved", "excluded");
const step = fc.record({
  pause: fc.oneof(fc.integer({ min: -2000, max: 5000 }), fc.constant(0), fc.constant(59_500)),
  cents: fc.nat(100_000),
  state,
  change: fc.option(fc.record({ index: fc.nat(), state })),
  window: fc.nat(200_000),
  before: fc.option(fc.nat(), { nil: undefined, freq: 2 }),
});

it("gives the same totals as adding up every term", async () => {
  const { writes: sql } = await newStore();
  let run = 0;
  const property = fc.asyncProperty(fc.array(step, { maxLength: 70, size: "max" }), async (steps) => {
    const series = { total: "t", group_key: String(run++) };
    const terms = [];
    let now = 1_000_000;
    for (const [position, { pause, cents, state, change, window, before }] of steps.entries()) {
      now += pause;
      await appendTerm(sql, { ...series, position, at: now, amount: String(cents / 100), counting: "allowed", state });
      terms.push({ position, cents, state, at: Math.max(now, terms.at(-1)?.at ?? 0) });
      if (change) {
        const term = terms[change.index % terms.length];
        term.state = change.state;
        await changeState(sql, await sql.find("history_terms", { ...series, seq: term.position + 1 }), change.state);
      }
      const asked = { from: now - window, now, before: before === undefined ? undefined : before % (position + 1) };
      const counts = (term) =>
        term.at >= asked.from &&
        term.position < (asked.before ?? Infinity) &&
        (term.state === "counted" || (term.state === "reserved" && now < grantExpiry(term.at)));
      const expected = terms.filter(counts).reduce((sum, term) => sum + term.cents, 0) / 100;
      expect(await readSeries(sql, series, asked)).toBe(String(expected));
    }
  });
  await fc.assert(property, { seed: 1, numRuns: onPostgres ? 8 : 25 });
});

it("throws rather than take a missing term for zero", async () => {
  const { writes: sql } = await newStore();
  const series = { total: "t", group_key: "g" };
  for (const position of [1, 2, 3])
    await appendTerm(sql, { ...series, position, at: 0, amount: "1", counting: "allowed", state: "counted" });
  await sql.remove("history_terms", { seq: 2 });
  await expect(readSeries(sql, series, { from: 0, now: 0 })).rejects.toThrow(/term 2 .* is missing/);
  await appendTerm(sql, {
    total: "t",
    group_key: "h",
    position: 4,
    at: 0,
    amount: "1",
    counting: "allowed",
    state: "counted",
  });
  const first = await sql.find("history_terms", { group_key: "h" });
  await sql.insert("history_terms", { ...first, seq: 4, position: 5 });
  await expect(changeState(sql, first, "excluded")).rejects.toThrow(/term 2 .* is missing/);
});

it.runIf(onPostgres)("reads a few pages of a long series, of which PostgreSQL has no statistics", async () => {
  const { writes: sql } = await newStore();
  await raw`alter table history_terms set (autovacuum_enabled = false);
    insert into history_terms select 't', 'g', i, i, i, '1', 'allowed', 'counted', (i & -i)::text, '0' from generate_series(1, 30000) as i`.execute(
    sql.db,
  );
  const spy = vi.spyOn(pg.Client.prototype, "query");
  onTestFinished(() => spy.mockRestore());
  expect(await readSeries(sql, { total: "t", group_key: "g" }, { from: 12_346, now: 30_000 })).toBe("17655");
  const term = { total: "t", group_key: "g", seq: 29_990, amount: "1", state: "counted" };
  await changeState(sql, term, "excluded");

  for (const [text, values] of spy.mock.calls.slice()) {
    const { rows } = await sql.db.executeQuery(
      CompiledQuery.raw(`explain (analyze, buffers, format json) ${text}`, values),
    );
    expect(rows[0]["QUERY PLAN"][0].Plan["Shared Hit Blocks"]).toBeLessThan(100);
  }
});
