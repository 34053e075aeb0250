import { sql } from "kysely";
import { expect, it } from "vitest";
import { createKeyFile } from "../../src/crypto/key-file.js";
import { expectCleanAudit } from "../support/audit.js";
import { describePostgres, newPostgresDatabase } from "../support/database.js";
import { TestGate } from "../support/gate.js";
import { behindPgBouncer, behindRelay, PGBOUNCER, query } from "./postgres-programs.js";
import { until } from "./processes.js";

const gateOn = (database) => TestGate.start({ settings: { database } });
const withOptions = (url, options) => `${url}?options=${encodeURIComponent(options)}`;
const readiness = async ({ url }) => (await fetch(`${url}/readyz`)).json();

/** A new database, on which every session starts with this setting. */
async function databaseWith(setting) {
  const url = await newPostgresDatabase();
  await query(url, `alter database ${new URL(url).pathname.slice(1)} set ${setting}`);
  return url;
}

/** Starts two servers together on an empty database, and has each decide fifty actions at once. */
async function expectTwoServersToWork(database) {
  const one = await TestGate.prepare({ settings: { database } });
  await createKeyFile(`${one.home}/keys/gate.json`);
  const servers = await Promise.all([one, Object.create(one)].map((gate) => gate.serve()));
  const { agent } = await one.admit();
  const decide = (_, i) => servers[i % 2].relyingParty.decide({ agent, operation: "invoice.read" });
  const decisions = await Promise.allSettled(Array.from({ length: 100 }, decide));
  await Promise.all(servers.toReversed().map((gate) => gate.stop()));
  expect(decisions.map(({ value, reason }) => value?.outcome ?? reason.code)).toEqual(Array(100).fill("ALLOW"));
  await expectCleanAudit(one);
}

describePostgres("PgBouncer", () => {
  it.for(["", "pool_mode = transaction"])("serves two servers, with %j", async (settings, { skip }) => {
    skip(!PGBOUNCER && !process.env.CI, "PgBouncer is not installed");
    const url = await newPostgresDatabase();
    const pooled = await behindPgBouncer(url, settings);
    await expectTwoServersToWork(pooled);

    // The pooler hands the same sessions to other programs, so the gate must leave nothing behind in them.
    expect(await query(pooled, "select name from pg_settings where source = 'session'")).not.toContainEqual({
      name: expect.stringMatching(/timeout|commit|transaction/),
    });
    const here = "select oid from pg_database where datname = current_database()";
    expect(await query(url, `select from pg_locks where locktype = 'advisory' and database = (${here})`)).toEqual([]);
  });
});

describePostgres("a database's own defaults", () => {
  it.each(["default_transaction_isolation = 'repeatable read'", "default_transaction_isolation = 'serializable'"])(
    "do not fail a write: %s",
    async (setting) => expectTwoServersToWork(await databaseWith(setting)),
  );

  it("do not make a score look edited by rounding it", async () => {
    const gate = await gateOn(await databaseWith("extra_float_digits = -14"));
    const score = await gate.inner.ledger.write((write) => sql`select 2 / 3::float8 as value`.execute(write.sql.db));
    expect(score.rows).toEqual([{ value: 2 / 3 }]);
  });

  it.each([
    ["off", "", "on"],
    ["off", "-c application_name=gate", "on"],
    ["on", "-c synchronous_commit=off", "on"],
    ["local", "", "on"],
    ["remote_apply", "", "remote_apply"],
  ])("with synchronous_commit %s and options %j, a write commits with %s", async (setting, options, expected) => {
    const url = await databaseWith(`synchronous_commit = ${setting}`);
    const gate = await gateOn(options ? withOptions(url, options) : url);
    const { rows } = await gate.inner.ledger.write((write) => sql`show synchronous_commit`.execute(write.sql.db));
    expect(rows).toEqual([{ synchronous_commit: expected }]);
  });
});

describePostgres("two schemas of one database", () => {
  it("hold two gates, each with its own key and ledger", async () => {
    const url = await newPostgresDatabase();
    await query(url, 'create schema one; create schema "Other"');
    const gates = [];
    for (const schema of ["one", '"Other"']) gates.push(await gateOn(withOptions(url, `-c search_path=${schema}`)));
    const { agent } = await gates[0].admit();

    const decide = async (gate) => (await gate.relyingParty.decide({ agent, operation: "invoice.read" })).outcome;
    expect(await Promise.all(gates.map(decide))).toEqual(["ALLOW", "DENY"]);
    for (const gate of gates) await expectCleanAudit(await gate.restart());
  });
});

describePostgres("a connection that goes silent", () => {
  async function relayedGate() {
    const url = await newPostgresDatabase();
    const relay = await behindRelay(url);
    const gate = await gateOn(relay.url);
    const { agent, credentialId } = await gate.admit();
    const revocation = await gate.document(gate.supervisorSigner, "revoke", { agent, credentialId, reason: "Stop." });
    return { relay, gate, revocation };
  }

  it("while it holds the ledger's head shows in /readyz, fails its batch, and is replaced", async () => {
    const { relay, gate, revocation } = await relayedGate();
    let silenced = false;
    const stuck = gate.inner.ledger.write(async (write) => {
      relay.silence((await sql`select inet_client_port() as port`.execute(write.sql.db)).rows[0].port);
      silenced = true;
      await write.sql.find("head", { id: 1 });
    });
    const failure = stuck.catch((error) => error.message);
    await until(() => silenced);
    const revoked = gate.post(revocation);

    await until(async () => (await readiness(gate)).reason === "writerStuck");
    expect(await failure).toMatch(/no answer/);
    expect((await revoked).status).toBe(200);
    expect(await readiness(gate)).toEqual({ ready: true });
    await expectCleanAudit(gate);
  });

  it("along with all the others fails the request, which succeeds when it is sent again", async () => {
    const { relay, gate, revocation } = await relayedGate();
    relay.silence();
    expect(await gate.post(revocation)).toMatchObject({ status: 503, code: "unavailable" });
    await until(async () => (await gate.post(revocation)).status === 200);
    await until(async () => (await readiness(gate)).ready);
  });
});
