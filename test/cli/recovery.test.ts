import { appendFileSync, existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import Database from "better-sqlite3";
import { describe, expect, it } from "vitest";
import { binary, cli } from "../support/cli.js";
import { describePostgres, newPostgresDatabase } from "../support/database.js";
import { TestGate } from "../support/gate.js";
import { busyDay } from "../support/history.js";
import { scratch } from "../support/scratch.js";

const fileOf = (home) => join(home, "ledger/gate.db");
const says = (status, stream, text) => ({ status, [stream]: expect.stringContaining(text) });
const credentialStandingOf = async (gate, { agent }) => (await gate.relyingParty.status({ agent })).standing;

async function backUp(gate, ...flags) {
  const folder = join(scratch(), "backup");
  const { status, stdout, stderr } = await cli(["backup", folder, "--home", gate.home, ...flags]);
  expect([status, stderr]).toEqual([0, ""]);
  return { folder, stdout, since: ["--since", join(folder, "checkpoint.txt")] };
}

const restore = ({ folder }, home, ...flags) => cli(["restore", folder, "--home", home, ...flags]);

describe("backup", () => {
  it("copies a gate that is taking requests, without its key, into a folder that audits but cannot be served", async () => {
    const gate = await TestGate.start();
    const { admitted } = await busyDay(gate);
    let done = false;
    const folder = join(scratch(), "backup");
    const backingUp = binary(["backup", folder, "--home", gate.home]).finally(() => {
      done = true;
    });
    while (!done) await Promise.all([admitted.client.decide({ operation: "invoice.read" }), sleep(20)]);
    const since = ["--since", join(folder, "checkpoint.txt")];

    expect(await backingUp).toEqual({ ...says(0, "stdout", "It holds no keys"), stderr: "" });
    expect(readdirSync(folder).sort()).toEqual(["checkpoint.txt", "gate.yaml", "ledger", "policies"]);
    expect(statSync(folder).mode & 0o077).toBe(0);
    expect((await cli(["audit", "--home", folder, "--gate", gate.did, ...since])).status).toBe(0);
    expect(await cli(["serve", "--home", folder, "--port", "0"])).toMatchObject(says(1, "stderr", "is a backup"));
    expect(await cli(["backup", folder, "--home", gate.home])).toMatchObject(says(2, "stderr", "not empty"));
  });

  it("leaves nothing behind of a ledger that is not sound", async () => {
    const gate = await TestGate.start();
    await gate.admit();
    await gate.db.updateTable("standings").set({ tier: 9 }).execute();
    const parent = scratch();
    expect(await cli(["backup", join(parent, "backup"), "--home", gate.home])).toMatchObject(
      says(1, "stderr", "has tier 9"),
    );
    expect(readdirSync(parent)).toEqual([]);
  });
});

describe("restore", () => {
  it("makes a whole home on a new machine from a backup with the key", async () => {
    const gate = await TestGate.start();
    const { admitted, revoked } = await busyDay(gate);
    const backup = await backUp(gate, "--with-key");
    expect(backup.stdout).toContain("It holds the gate's private key");
    await gate.stop();

    gate.home = join(scratch(), "new");
    expect((await restore(backup, gate.home)).status).toBe(2);
    expect((await restore(backup, gate.home, ...backup.since)).status).toBe(0);
    expect(statSync(join(gate.home, "keys/gate.json")).mode & 0o077).toBe(0);
    await gate.serve();
    expect([await credentialStandingOf(gate, admitted), await credentialStandingOf(gate, revoked)]).toEqual([
      "admitted",
      "revoked",
    ]);
    await gate.admit();
  });

  it("undoes no revocation unless told to, names it, and keeps the ledger that it replaces", async () => {
    const gate = await TestGate.start();
    const admitted = await gate.admit();
    const backup = await backUp(gate);
    await gate.supervisor.revoke(admitted, "Left its scope.");
    // File locks work differently within one process.
    const whileServing = await binary(["restore", backup.folder, "--home", gate.home, "--accept-loss"]);
    expect(whileServing).toMatchObject(says(1, "stderr", "stop the gate first"));
    const newer = join(scratch(), "checkpoint.txt");
    writeFileSync(newer, (await gate.inner.ledger.head()).checkpoint);
    await gate.stop();
    const before = readFileSync(fileOf(gate.home));

    expect(await restore(backup, scratch(), "--since", newer)).toMatchObject(
      says(1, "stderr", "saved checkpoint signs 9"),
    );
    expect(await restore(backup, gate.home, ...backup.since)).toMatchObject(says(1, "stderr", admitted.credentialId));
    const { size, endings, setAside } = JSON.parse(
      (await restore(backup, gate.home, "--accept-loss", "--json")).stdout,
    );
    expect([size, endings]).toMatchObject([8, [{ credentialId: admitted.credentialId, cause: "revoked" }]]);
    expect(readFileSync(join(setAside, "gate.db")).equals(before)).toBe(true);
    expect(await credentialStandingOf(await gate.serve(), admitted)).toBe("admitted");
  });

  it("names the suspensions that it would undo, and none that was lifted", async () => {
    const gate = await TestGate.start();
    const backup = await backUp(gate);
    const [lifted, again, kept] = [1, 2, 3].map(() => ({ policy: "treasury", agent: gate.newAgent().did }));
    const everyone = { policy: "treasury" };
    for (const each of [lifted, lifted, again, kept, everyone]) await gate.supervisor.suspend(each, "Checking.");
    for (const each of [lifted, again, everyone]) await gate.supervisor.resume(each, "Fine.");
    await gate.supervisor.suspend(again, "Not fine.");
    await gate.stop();

    const { status, stderr } = await restore(backup, gate.home, ...backup.since);
    expect([status, stderr.match(/(?<="agent":)[^,]+/g)]).toEqual([1, [`"${kept.agent}"`, `"${again.agent}"`]]);
    expect(stderr).toContain("Suspend again");
    expect(stderr).not.toContain("Revoke");
  });

  it("replaces a file that cannot be read, but not with a backup that was edited or is another gate's", async () => {
    const [gate, other] = [await TestGate.start(), await TestGate.start()];
    const admitted = await gate.admit();
    const [backup, edited, foreign] = await Promise.all([backUp(gate), backUp(gate), backUp(other)]);
    new Database(fileOf(edited.folder)).exec("update entries set detail = '{}' where position = 2").close();
    await gate.stop();
    writeFileSync(fileOf(gate.home), "junk".repeat(1000));

    expect(await restore(edited, gate.home, "--accept-loss")).toMatchObject(says(1, "stderr", "entry 2"));
    expect(await restore(foreign, gate.home, "--accept-loss")).toMatchObject(
      says(1, "stderr", `not signed by ${gate.did}`),
    );
    expect(readdirSync(join(gate.home, "ledger"))).toEqual(["gate.db"]);
    expect((await restore(backup, gate.home, ...backup.since)).status).toBe(0);
    expect(await credentialStandingOf(await gate.serve(), admitted)).toBe("admitted");
  });
});

describePostgres("on PostgreSQL", () => {
  it("backs up, and restores into an empty database only", async () => {
    const gate = await TestGate.start({ settings: { database: await newPostgresDatabase() } });
    const { revoked } = await busyDay(gate);
    const backup = await backUp(gate);
    await gate.stop();
    expect(readFileSync(join(backup.folder, "gate.yaml"), "utf8")).not.toContain("postgres");
    expect(await restore(backup, gate.home, ...backup.since)).toMatchObject(
      says(1, "stderr", "already holds a ledger"),
    );

    gate.writeSettings({ database: await newPostgresDatabase() });
    expect((await restore(backup, gate.home, ...backup.since)).status).toBe(0);
    expect(await credentialStandingOf(await gate.serve(), revoked)).toBe("revoked");
    expect(existsSync(fileOf(gate.home))).toBe(false);
  });

  it("moves a stopped SQLite home there, and leaves a file that no gate will open", async () => {
    const gate = await TestGate.start();
    const { admitted, granted, action } = await busyDay(gate);
    const [database, taken] = [await newPostgresDatabase(), await newPostgresDatabase()];
    await TestGate.start({ settings: { database: taken } });
    const migrate = (url, run = cli) => run(["migrate", url, "--home", gate.home]);
    const document = await gate.document(admitted.client.connection.signer, "decide", { action });
    const { text: reply } = await gate.post(document);
    appendFileSync(join(gate.home, "gate.yaml"), "# Kept.\n");

    expect(await migrate(database, binary)).toMatchObject(says(1, "stderr", "stop the gate first"));
    await gate.stop();
    expect(await migrate(taken)).toMatchObject(says(1, "stderr", "already holds a ledger"));
    expect(await migrate(database)).toMatchObject(says(0, "stdout", "Moved 23 entries"));
    expect(readFileSync(join(gate.home, "gate.yaml"), "utf8")).toContain("# Kept.");

    await gate.serve();
    expect(gate.inner.ledger.sql.dialect).toBe("postgres");
    expect((await gate.post(document)).text).toBe(reply);
    expect((await gate.relyingParty.redeem(granted.grant, action)).reason).toBe("grantUsed");
    await gate.stop();
    gate.writeSettings({ database: undefined });
    await expect(gate.serve()).rejects.toThrow("was moved to PostgreSQL");
  });
});
