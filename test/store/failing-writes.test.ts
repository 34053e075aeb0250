import { sql } from "kysely";
import { expect, it } from "vitest";
import { signerFromSeed } from "../../src/crypto/sodium.js";
import { HOUR } from "../../src/crypto/time.js";
import { admit, approvedApplication, career } from "../faults/career.js";
import { expectCleanAudit } from "../support/audit.js";
import { TestGate } from "../support/gate.js";
import { applyPayload, respondPayload } from "../support/requests.js";
import { standIn } from "../support/stand-in.js";
import { HELD_OUT, right, wrongOn } from "../support/treasury.js";

const COMMIT = 0;
const NEVER = -1;
const EVENTS = ["insert", "update", "delete"];
const secondSupervisor = signerFromSeed();

/**
 * Has the database itself count the rows that are written, and fail at the one named in `sabotage.fail_at`.
 * To fail at the commit, each write leaves a dangling reference, which is checked only then.
 */
async function installSabotage(db, dialect) {
  const tables = (await db.introspection.getTables()).map(({ name }) => name);
  const count = `update sabotage set written = written + 1, dangling = case when fail_at = ${COMMIT} then 2 end`;
  const statements = [
    `create table sabotage (
      id integer primary key, written integer, fail_at integer,
      dangling integer references sabotage (id) deferrable initially deferred
    )`,
    `insert into sabotage values (1, 0, ${NEVER}, null)`,
  ];
  if (dialect === "postgres") {
    statements.push(`create function sabotage() returns trigger language plpgsql as $$ begin
      ${count};
      if exists (select from sabotage where written = fail_at) then raise 'sabotaged %', tg_table_name; end if;
      return null;
    end $$`);
  }
  const body = (table) =>
    dialect === "postgres"
      ? "execute function sabotage()"
      : `begin ${count}; select raise(fail, 'sabotaged ${table}') from sabotage where written = fail_at; end`;
  for (const table of tables) {
    for (const event of EVENTS)
      statements.push(`create trigger ${table}_${event} after ${event} on ${table} for each row ${body(table)}`);
  }
  for (const statement of statements) await sql.raw(statement).execute(db);
  return tables;
}

async function sabotagedGate() {
  const listener = await standIn(() => ({ ref: "mark" }));
  const anchors = [{ namespace: "com.example.registry", url: listener.url }];
  const gate = await TestGate.prepare({ settings: { anchors, webhook: { url: listener.url } } });
  gate.writeSettings({ supervisors: [...gate.settings.supervisors, { did: secondSupervisor.did }] });
  gate.writePolicy(({ rules }) => ({
    maxAttempts: 100,
    suspensionList: true,
    history: { released: { of: "payment.release", sum: "params.amount", within: "24h" } },
    rules: rules.map((rule) => (rule.id === "large-export" ? { ...rule, approvals: 2 } : rule)),
  }));
  await gate.serve();
  const tables = await installSabotage(gate.db, gate.inner.store.writes.dialect);
  const failAt = (write) => gate.db.updateTable("sabotage").set({ written: 0, fail_at: write }).execute();
  const contents = async () => {
    const rows = [];
    for (const table of tables) {
      const query = gate.db.selectFrom(table);
      // Entries are only ever added, and the rest of each is large.
      for (const { bits, ...row } of await (table === "entries" ? query.select("digest") : query.selectAll()).execute())
        rows.push(JSON.stringify([table, row, bits?.toString("base64")]));
    }
    return rows.sort();
  };

  /** Fails the commit, then the first write, the second and so on, until the request gets through. */
  async function send(signer, task, payload) {
    const document = await gate.document(signer, task, payload);
    const before = await contents();
    let write = COMMIT;
    for (; ; write++) {
      await failAt(write);
      const { status, code, reply } = await gate.post(document);
      if (code !== "unavailable") break;
      expect({ status, ...reply.payload }).toMatchObject({ status: 503, retryable: true });
      expect(await contents(), `${task} left a trace when write ${write} failed`).toEqual(before);
    }
    expect(write, `${task} writes its reply, at the least`).toBeGreaterThan(1);
    await failAt(NEVER);
    // Deliveries follow the commit, and would count as the next request's writes.
    for (const { subject } of await gate.db.selectFrom("outbox").select("subject").execute())
      await gate.inner.relay.deliver(subject);
    return (await gate.post(document)).reply?.payload ?? {};
  }
  return { gate, tables, send };
}

/** The requests that close or end something on their way, and the refusals that are recorded. */
async function detours(gate, send) {
  const { signer, agent } = await admit(gate, send);
  const action = { agent, operation: "data.export", params: { rows: 2000 } };
  const { decisionId, actionDigest } = await send(signer, "decide", { action });
  await send(secondSupervisor, "review", { decisionId, actionDigest, decision: "approve" });
  await admit(gate, send, signer);
  const applicationId = await approvedApplication(gate, send, signer, wrongOn(HELD_OUT));
  const { offer } = await send(signer, "requestOffer", { applicationId });
  expect(offer.payload.verdict).toBe("failedHeldOut");

  const unreadable = await send(signer, "apply", applyPayload(agent));
  for (const triesLeft of [2, 1, 0]) {
    const { details } = await send(
      signer,
      "respond",
      respondPayload(agent, unreadable, () => "Perhaps."),
    );
    expect(details).toMatchObject({ triesLeft });
  }
  const late = await send(signer, "apply", applyPayload(agent));
  gate.advance(HOUR);
  expect((await send(signer, "respond", respondPayload(agent, late, right))).code).toMatch(/:late$/);

  const blocked = await gate.blocked({ agent: gate.newAgent(signer) });
  await gate.inner.relay.deliver(blocked.applicationId);
  const refusal = await send(signer, "requestOffer", { applicationId: blocked.applicationId });
  expect(refusal.code).toMatch(/:blockedNoIssuance$/);
  await send(gate.supervisorSigner, "openSession", {});
}

it("changes nothing when any write or the commit fails, in any task", { timeout: 240_000 }, async () => {
  const { gate, tables, send } = await sabotagedGate();
  await career(gate, send);
  await detours(gate, send);

  const log = JSON.stringify(gate.logs);
  const spared = tables.filter((table) => !log.includes(`sabotaged ${table}"`));
  // The policy and the roles are recorded at start-up, the policy has no trial, and no request writes for a key, a hook or a witness.
  expect(spared.sort()).toEqual(["key_changes", "policies", "refusing_hooks", "roles", "trial_steps", "witnesses"]);
  await expectCleanAudit(gate);
});
