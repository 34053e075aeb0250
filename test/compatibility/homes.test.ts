import { cpSync, openSync, readFileSync, writeSync } from "node:fs";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { parse } from "yaml";
import { readKeyFile } from "../../src/crypto/key-file.js";
import { DAY } from "../../src/crypto/time.js";
import { verify } from "../../src/evidence/verify.js";
import { migrate, pendingMigrations } from "../../src/store/migrate.js";
import { connectPostgres } from "../../src/store/postgres.js";
import { Sql } from "../../src/store/sql.js";
import { connectSqlite } from "../../src/store/sqlite.js";
import { expectCleanAudit } from "../support/audit.js";
import { cli } from "../support/cli.js";
import { describePostgres, newPostgresDatabase } from "../support/database.js";
import { TestGate } from "../support/gate.js";
import { rotate } from "../support/rotation.js";
import { scratch } from "../support/scratch.js";
import { statusBit } from "../support/status-bits.js";

/** A copy of a stored home, not yet served, with the clock at the time that it was made. */
async function storedHome(name) {
  const gate = new TestGate();
  onTestFinished(() => gate.stop());
  cpSync(new URL(`../fixtures/homes/${name}`, import.meta.url), gate.home, { recursive: true });
  const saved = (file) => join(gate.home, "saved", file);
  const key = (owner) => readKeyFile(join(gate.home, "keys", `${owner}.json`));
  const was = JSON.parse(readFileSync(saved("facts.json"), "utf8"));
  gate.advance(was.now - Date.now());
  Object.assign(gate, { supervisorSigner: await key("supervisor"), relyingPartySigner: await key("relying-party") });
  return { gate, was, saved, key, file: join(gate.home, "ledger/gate.db") };
}

it("opens the home that version 0.1.0 made, and carries on from it", async () => {
  const { gate, was, saved, key } = await storedHome("0.1.0");
  await gate.serve();
  const [admitted, waiting] = [gate.newAgent(await key("admitted")), gate.newAgent(await key("waiting"))];

  expect(gate.did).toBe(was.gate);
  expect((await gate.relyingParty.status({ agent: was.revoked })).standing).toBe("revoked");
  for (const bundle of [
    readFileSync(saved("bundle.json"), "utf8"),
    await gate.relyingParty.evidence(was.credentialId),
  ]) {
    expect((await verify(bundle, { gate: gate.did, now: gate.clock() })).outcome).toBe("admitted");
  }
  expect((await admitted.decide(was.unsettled)).reason).toBe("outcomeUnknown");
  expect((await gate.post(was.duplicate.request)).reply).toEqual(was.duplicate.reply);

  await gate.supervisor.approve({ agent: waiting.did, applicationId: was.waiting });
  const { credential } = await waiting.collect(was.waiting);
  expect(Number(credential.credentialStatus.statusListIndex)).toBe(was.nextStatusIndex);

  await gate.stop();
  expect(await cli(["replay", was.waiting, "--home", gate.home])).toMatchObject({ status: 0 });
  const audit = await cli(["audit", "--home", gate.home, "--since", saved("checkpoint.txt"), "--json"]);
  expect(JSON.parse(audit.stdout)).toMatchObject({ sound: true, rolesFrom: expect.toSatisfy((at) => at > 5) });
});

it("rotates that home's key twice, with all that it signed still good", async () => {
  const { gate, was, saved, key } = await storedHome("0.1.0");
  await rotate(gate);
  const waiting = gate.newAgent(await key("waiting"));
  await gate.supervisor.approve({ agent: waiting.did, applicationId: was.waiting });
  const between = await waiting.collect(was.waiting);
  const { did } = await rotate(gate);
  const after = await gate.admit();
  const outcomeOf = async (bundle) => (await verify(bundle, { gate: was.gate, now: gate.clock() })).outcome;

  expect([gate.did, after.credential.issuer]).toEqual([was.gate, did]);
  expect(await outcomeOf(readFileSync(saved("bundle.json"), "utf8"))).toBe("admitted");
  const bundles = await Promise.all([was, between, after].map((each) => gate.relyingParty.evidence(each.credentialId)));
  expect(await Promise.all(bundles.map(outcomeOf))).toEqual(["admitted", "admitted", "admitted"]);
  const entries = bundles.map(({ credential }) => credential.credentialStatus);
  expect(entries.map(({ statusListCredential }) => statusListCredential.at(-1))).toEqual(["1", "2", "3"]);
  expect((await gate.post(was.duplicate.request)).reply.payload.decisionId).toBe(
    was.duplicate.reply.payload.decisionId,
  );

  const first = { ...entries[0], statusListCredential: `${gate.url}/status/1` };
  expect(await statusBit(first)).toBe(false);
  await gate.supervisor.revoke({ credentialId: was.credentialId, agent: (await key("admitted")).did }, "Done.");
  expect(await statusBit(first)).toBe(true);
  expect(await outcomeOf(await gate.relyingParty.evidence(was.credentialId))).toBe("refuted");
  expect(await cli(["replay", was.waiting, "--home", gate.home])).toMatchObject({ status: 0 });
  await expectCleanAudit(gate, readFileSync(saved("checkpoint.txt")));
});

it("reads that home without changing it, and restores its backup", async () => {
  const { gate, was, saved, file } = await storedHome("0.1.0");
  const before = readFileSync(file);
  const [backup, restored] = [join(scratch(), "backup"), scratch()];

  for (const args of [
    ["audit", "--since", saved("checkpoint.txt")],
    ["explain", was.credentialId],
    ["replay", was.waiting],
    ["backup", backup],
  ])
    expect(await cli([...args, "--home", gate.home])).toMatchObject({ status: 0 });
  expect((await cli(["audit", "--home", gate.home])).stdout).toContain("roles rest on the gate's word");
  expect(readFileSync(file).equals(before)).toBe(true);

  // A backup is laid out as a home is.
  expect(await cli(["restore", gate.home, "--home", restored, "--since", saved("checkpoint.txt")])).toMatchObject({
    status: 0,
  });
  await expectCleanAudit({ home: restored }, readFileSync(saved("checkpoint.txt")));
});

it("still finds damage to that home's file, in an index that no copy reads", async () => {
  const { gate, file } = await storedHome("0.1.0");
  const { db } = connectSqlite(file, "reading").sql;
  const { rootpage } = await db
    .selectFrom("sqlite_schema")
    .selectAll()
    .where("name", "=", "sqlite_autoindex_entries_1")
    .executeTakeFirst();
  await db.destroy();
  writeSync(openSync(file, "r+"), "damage", rootpage * 4096 - 20);

  expect(await cli(["audit", "--home", gate.home])).toMatchObject({
    status: 1,
    stdout: expect.stringContaining("damaged"),
  });
});

async function expectUnfinishedWorkToCarryOver({ gate, was, key }) {
  await expectCleanAudit(gate);
  const cap = parse("{ id: cap, action: payment.release, when: history.paid > 0 && params.amount == 1, then: DENY }");
  gate.writePolicy(({ rules, scenarios }) => ({
    version: "2.0",
    history: { paid: { of: "payment.release", sum: "params.amount", per: ["agent", "task"], within: "24h" } },
    rules: [...rules, cap],
    scenarios: scenarios.map((each) => (each.id === "release" ? { ...each, history: { paid: [0] } } : each)),
  }));
  await gate.serve();
  const [payer, doubted] = [gate.newAgent(await key("payer")), gate.newAgent(await key("doubted"))];
  const release = (amount, options) => payer.decide({ operation: "payment.release", params: { amount } }, options);

  expect((await gate.supervisor.escalation(was.orphan)).state).toBe("lapsed");
  const asGatewaysAsk = { operation: "payment.release", params: { amount: 6000 }, resource: { type: "invoice" } };
  const approved = await payer.decide(asGatewaysAsk, { approval: "any", taskId: "job-2" });
  expect((await gate.inputsOf(approved)).approval).toMatchObject({ reason: "granted", value: was.approval });
  expect((await gate.inputsOf(await release(1, { taskId: "job-1" })))["history:paid"].value).toBe("700");
  expect((await doubted.decide({ operation: "invoice.read" })).outcome).toBe("ALLOW");
  gate.advance(DAY);
  expect((await doubted.decide({ operation: "invoice.read" })).outcome).toBe("DENY");
  await expectCleanAudit(gate);
}

it("carries over what was unfinished under 0.1.0: escalations, a verdict not yet disclosed, and past payments", async () => {
  await expectUnfinishedWorkToCarryOver(await storedHome("0.1.0-unfinished"));
});

describePostgres("on PostgreSQL", () => {
  it("carries over the same", async () => {
    const home = await storedHome("0.1.0-unfinished");
    const database = await newPostgresDatabase();
    const from = connectSqlite(home.file, "reading").sql;
    const to = new Sql(connectPostgres(database, "alone", 1), "postgres");
    await migrate(to, await pendingMigrations(from.db));
    for (const { name } of await from.db.introspection.getTables()) {
      await to.db.deleteFrom(name).execute();
      for (const row of await from.db.selectFrom(name).selectAll().execute())
        await to.db.insertInto(name).values(row).execute();
    }
    await Promise.all([from.db.destroy(), to.db.destroy()]);
    home.gate.writeSettings({ ...parse(readFileSync(join(home.gate.home, "gate.yaml"), "utf8")), database });

    await expectUnfinishedWorkToCarryOver(home);
  });
});
