import { CompiledQuery, sql } from "kysely";
import { beforeAll, describe, expect, test } from "vitest";
import { canonicalJson } from "../../src/crypto/json.js";
import { HOUR, MINUTE, timestamp } from "../../src/crypto/time.js";
import { openRecord } from "../../src/ledger/records.js";
import { ACTIONS } from "../../src/supervision/activity-rows.js";
import { expectSoundLedger } from "../support/back-office.js";
import { backupDesk } from "../support/backups.js";
import { onPostgres } from "../support/database.js";

const gists = ({ items }) => items.map(({ target, outcome, result }) => `${target}: ${outcome} ${result}`).reverse();

describe("actions that took many entries", () => {
  let gate;
  let janitor;
  let delegate;
  const ids = {};

  beforeAll(async () => {
    let act;
    ({ gate, janitor, act } = await backupDesk());
    gate.stopClock();
    const { supervisor } = gate;
    const remove = (target, days = 30) => act("backup.delete", target, { days });
    const restore = (target, approval) => act("backup.restore", target, { size: 500 }, { approval });

    await remove("never redeemed");
    await gate.redeem(await remove("report overdue"), { reportWithin: 30 });
    await restore("left waiting");
    gate.advance(5 * HOUR);

    const done = await gate.execute(await remove("done"));
    await gate.redeem(done);
    await gate.redeem({ grant: done.grant, action: { ...done.action, target: "borrowed grant" } });
    await gate.report(await gate.execute(await remove("observed"), "unknown"), "failed", "observation");
    await remove("too recent", 1);

    const escalated = await restore("approved");
    for (let i = 0; i < 7; i++) await restore("approved", "any");
    await supervisor.review(escalated, "approve", "Checked the ticket.");
    const granted = await gate.execute(await restore("approved", "any"));
    await supervisor.review(escalated, "withdraw", "Too late.");
    await restore("approved", escalated.decisionId);
    Object.assign(ids, { escalated: escalated.decisionId, granted: granted.decisionId });

    await supervisor.review(await restore("denied"), "deny");
    await restore("denied", "any");

    const stopped = await remove("stopped");
    const retried = await remove("redeemed at the second try");
    await supervisor.suspend({ policy: "treasury" }, "Pause.");
    await gate.redeem(stopped);
    await gate.redeem(retried);
    await supervisor.resume({ policy: "treasury" }, "Go on.");
    await gate.redeem(retried);

    const calm = await act("disk.wipe", "risk rose");
    gate.risk.answer = () => ({ value: 0.9, asOf: timestamp(gate.clock()) });
    const held = await gate.redeem(calm);
    await act("disk.wipe", "risk rose", undefined, { approval: held.decisionId });
    await supervisor.review(held, "approve");
    await gate.execute(await act("disk.wipe", "risk rose", undefined, { approval: held.decisionId }));

    delegate = await gate.delegateOf(janitor);
    await delegate.client.decide(
      { operation: "metrics.read", target: "delegated" },
      { delegation: delegate.delegation },
    );
    await act("metrics.read", "no policy", undefined, { policy: "gone" });
    await remove("fresh");
  });

  const EXPECTED = [
    "never redeemed: ALLOW grantLapsed",
    "report overdue: ALLOW unknown",
    "left waiting: ESCALATE lapsed",
    "done: ALLOW succeeded",
    "borrowed grant: DENY grantRefused",
    "observed: ALLOW failed",
    "too recent: DENY refused",
    "approved: ALLOW succeeded",
    "denied: DENY denied",
    "stopped: DENY grantRefused",
    "redeemed at the second try: ALLOW notReported",
    "risk rose: ESCALATE grantRefused",
    "risk rose: ALLOW succeeded",
    "delegated: ALLOW notReported",
    "no policy: DENY refused",
    "fresh: ALLOW granted",
  ];

  test("are one row each, with where they stand now", async () => {
    expect(gists(await gate.supervisor.activity())).toEqual(EXPECTED);
  });

  test("are filtered by agent, operation, outcome, policy and time", async () => {
    const found = async (query) => gists(await gate.supervisor.activity(query));
    const having = (pattern) => EXPECTED.filter((gist) => pattern.test(gist));
    expect(await found({ agent: `"${janitor.agent}#key"` })).toEqual(EXPECTED);
    expect(await found({ agent: delegate.agent })).toEqual(having(/^delegated/));
    expect(await found({ agent: delegate.agent.slice(8, 22) })).toEqual(having(/^delegated/));
    expect(await found({ agent: "janitor", operation: "metrics.*" })).toEqual(having(/^delegated/));
    expect(await found({ agent: "someone else" })).toEqual([]);
    expect(await found({ operation: "disk.wipe" })).toEqual(having(/^risk/));
    expect(await found({ outcome: "DENY" })).toEqual(having(/DENY/));
    expect(await found({ outcome: "ALLOW", operation: "backup.restore" })).toEqual(having(/^approved/));
    expect(await found({ outcome: "DENY", policy: "treasury" })).toEqual(having(/(?<!policy): DENY/));
    expect(await found({ until: timestamp(gate.clock() - 5 * HOUR) })).toEqual(EXPECTED.slice(0, 3));
    expect(await found({ since: timestamp(gate.clock()) })).toEqual(EXPECTED.slice(3));
  });

  test.each([{}, { outcome: "ALLOW" }])(
    "are paged both ways under %j, and each page comes back the same",
    async (filter) => {
      const read = (cursor) => gate.supervisor.activity({ ...filter, ...cursor, limit: 3 });
      const pages = [await read()];
      while (pages.at(-1).next) pages.push(await read({ after: pages.at(-1).next }));
      expect(pages.flatMap(({ items }) => items)).toEqual((await gate.supervisor.activity(filter)).items);
      let page = pages.pop();
      for (const earlier of pages.reverse()) {
        page = await read({ before: page.previous });
        expect(page.items).toEqual(earlier.items);
      }
      expect(page.previous).toBeUndefined();
    },
  );

  test("have one page, reached by any of their decisions", async () => {
    const view = await gate.supervisor.action(ids.granted);
    expect(view).toMatchObject({ id: ids.escalated, params: { size: 500 }, name: "Night janitor", abridged: true });
    expect(view.steps.map((step) => step.reason ?? step.note ?? step.result)).toEqual([
      ...["rule", ...Array(5).fill("approvalPending")],
      ...["Checked the ticket.", "approved", "approved", "succeeded", "Too late.", "approvalWithdrawn"],
    ]);
    expect(view.steps[0].rules).toMatchObject([{ id: "large", values: [{ json: "500" }] }]);
  });

  test("are named in the ledger, which is filtered and paged both ways", async () => {
    const { items } = await gate.supervisor.ledger({ agent: delegate.agent });
    expect(items.map(({ context }) => context)).toEqual([
      { agent: delegate.agent, principal: janitor.agent, name: "Night janitor", operation: "metrics.read" },
    ]);
    const first = await gate.supervisor.ledger({ topic: "suspensions", limit: 1 });
    const second = await gate.supervisor.ledger({ topic: "suspensions", limit: 1, after: first.next });
    expect([first, second].map(({ items }) => JSON.parse(items[0].text).kind)).toEqual([
      "authorityResumed",
      "authoritySuspended",
    ]);
    expect((await gate.supervisor.ledger({ topic: "suspensions", before: second.previous })).items).toEqual(
      first.items,
    );
    const early = await gate.supervisor.ledger({ until: timestamp(gate.clock() - MINUTE) });
    expect(early.items[0].context.operation).toBe("backup.restore");
    expect((await gate.supervisor.ledger({ policy: "other" })).items).toEqual([]);
  });

  test("count once for a rule that observes, and for a total", async () => {
    expect((await gate.supervisor.insight("treasury", "1.0")).observed).toMatchObject([
      { id: "young", tried: 9, matched: 9, changed: 7 },
      { id: "never", tried: 2, matched: 2, changed: 2 },
    ]);
    expect((await gate.supervisor.agent(janitor.agent)).standings[0].totals).toMatchObject([
      { name: "restored", soFar: "500", caps: [{ rule: "daily", limit: "1500" }] },
    ]);
  });

  test("are read from an index, in its order", async () => {
    for (const { build } of Object.values(ACTIONS).flatMap(Object.values)) {
      const query = build(gate.db, { value: "DENY", fromAt: 0, fromPosition: 0, toAt: 9, toPosition: 9, count: 9 });
      const { sql: text, parameters } = query.compile();
      const explain = CompiledQuery.raw(`explain ${onPostgres ? "" : "query plan"} ${text}`, [...parameters]);
      const plan = await gate.db.transaction().execute(async (db) => {
        // On so few rows, anything is as cheap as an index.
        if (onPostgres) await sql`set local enable_sort = off`.execute(db);
        return db.executeQuery(explain);
      });
      expect(JSON.stringify(plan.rows)).toMatch(/(USING INDEX|using) actions_/);
      expect(JSON.stringify(plan.rows)).not.toMatch(/TEMP B-TREE|Sort/);
    }
  });

  test("are grouped the same way when they were recorded before the upgrade", async () => {
    const indexes = ["policy", "agent", "principal", "operation"].map((column) => `actions_by_${column}`);
    const undo = [
      "drop index later_decisions_by_agent",
      "create index decisions_by_agent on decisions (agent, position)",
      ...[...indexes, "actions_not_allowed", "decisions_by_action", "standings_by_expiry"].map(
        (name) => `drop index ${name}`,
      ),
      ...["follows", "action_outcome", "principal"].map((name) => `alter table decisions drop column ${name}`),
      "delete from kysely_migration where name in ('005-activity', '010-fewer-indexes')",
    ];
    // Older versions stored each text whole.
    for (const row of await gate.db.selectFrom("entries").selectAll().execute()) {
      const detail = canonicalJson(openRecord(row).detail);
      await gate.db.updateTable("entries").set({ detail }).where("position", "=", row.position).execute();
    }
    for (const statement of undo) await sql.raw(statement).execute(gate.db);
    await gate.restart();
    expect(gists(await gate.supervisor.activity())).toEqual(EXPECTED);
    await expectSoundLedger(gate);
  });

  test("stay listed when a record is damaged, without what it claims", async () => {
    const [{ id }] = (await gate.supervisor.activity()).items;
    const { position } = await gate.db.selectFrom("decisions").selectAll().where("id", "=", id).executeTakeFirst();
    await sql`update entries set detail = replace(detail, 'fresh', 'other') where position = ${position}`.execute(
      gate.db,
    );
    const [row] = (await gate.supervisor.activity()).items;
    expect([row.id, row.damaged, row.target]).toEqual([id, true, undefined]);
  });
});
