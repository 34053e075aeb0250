import { cpSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { MINUTE } from "../../../src/crypto/time.js";
import { cli } from "../../support/cli.js";
import { onPostgres } from "../../support/database.js";
import { TestGate } from "../../support/gate.js";
import { describeLitewitness, litewitness } from "../../support/litewitness.js";
import { keepLedger } from "../../support/older-copy.js";
import { rotate } from "../../support/rotation.js";
import { scratch } from "../../support/scratch.js";
import { cosigned, eventually, faultOf } from "../../support/witness.js";

async function witnessedGate(settings) {
  const [witness, gate] = [await litewitness(), await TestGate.start({ settings })];
  const ledgerKey = await witness.follow(gate);
  gate.writeSettings({ witnesses: [witness.setting] });
  await gate.running.reload();
  return { witness, gate, ledgerKey };
}

const ON_SQLITE = { database: undefined };

/** Serves a copy of a stopped gate's home. */
function serveCopy(gate) {
  const { supervisorSigner, relyingPartySigner, settings } = gate;
  const copy = Object.assign(new TestGate(), { supervisorSigner, relyingPartySigner, settings });
  cpSync(gate.home, copy.home, { recursive: true });
  return copy.serve();
}

async function verify(gate, { credentialId }, ...flags) {
  const file = join(scratch(), "bundle.json");
  writeFileSync(file, await (await fetch(`${gate.url}/evidence/${credentialId}`)).text());
  return cli(["verify", file, "--gate", gate.did, ...flags]);
}

const monitor = (gate, ...flags) =>
  cli(["monitor", "--url", gate.url, "--state", join(scratch(), "checkpoint.txt"), "--once", ...flags]);

describeLitewitness("litewitness", () => {
  it("catches a dishonest gate that shows two histories", async () => {
    const { witness, gate } = await witnessedGate(ON_SQLITE);
    const required = ["--witness", witness.key];
    const early = await gate.admit();
    await cosigned(gate, witness);
    await gate.stop();
    const fork = await serveCopy(gate);
    // A dishonest gate ignores what its witness says, and passes on the last co-signature that it got.
    await fork.inner.witnessRelay.close();
    await gate.serve();
    const [open, secret] = [await gate.admit(), await fork.admit()];
    await cosigned(gate, witness);

    expect(await verify(gate, open, ...required)).toMatchObject({
      status: 0,
      stdout: expect.stringMatching(/co-signed by +witness\.example\.com, \d+m?s ago/),
    });
    expect((await monitor(gate, ...required)).stdout).toMatch(/Co-signed by witness\.example\.com, \d+m?s ago/);
    expect([(await verify(fork, secret)).status, (await monitor(fork)).status]).toEqual([0, 0]);
    expect((await verify(fork, early, ...required)).status).toBe(0);
    expect((await verify(fork, secret, ...required)).status).toBe(3);
    expect(await monitor(fork, ...required, "--wait", "1ms")).toMatchObject({
      status: 3,
      stdout: expect.stringMatching(/co-signed only \d+ of \d+ entries/),
    });

    // Nor can it borrow the co-signature of the history that it shows to others.
    await fork.db
      .updateTable("witnesses")
      .set(await gate.db.selectFrom("witnesses").selectAll().executeTakeFirst())
      .execute();
    expect((await verify(fork, secret, ...required)).status).toBe(1);
    expect(await monitor(fork, ...required)).toMatchObject({ status: 1, stdout: expect.stringContaining("FORKED") });

    // Nor get one of its own.
    await fork.restart();
    await eventually(async () => expect(await faultOf(fork)).toContain("refused the proof"));
    expect(await faultOf(gate)).toBeNull();
  });

  it("catches a database that was rolled back while the gate was stopped", async () => {
    const { witness, gate } = await witnessedGate(ON_SQLITE);
    await cosigned(gate, witness);
    const rollBack = await keepLedger(gate);
    await gate.admit();
    await cosigned(gate, witness);
    await rollBack();
    await eventually(async () => expect(await faultOf(gate)).toContain("entries, but the ledger has only"));
    expect((await cli(["doctor", "--home", gate.home])).stdout).toContain("rolled back or has forked");

    gate.writeSettings({ witnesses: [] });
    await gate.restart();
    expect(await faultOf(gate)).toBeNull();
  });

  it("goes on with the same history after a rotation, once it has the new key", async () => {
    const { witness, gate, ledgerKey: oldKey } = await witnessedGate();
    const required = ["--witness", witness.key];
    const before = await gate.admit();
    await cosigned(gate, witness);
    await rotate(gate);
    const after = await gate.admit();
    await eventually(() => expect(JSON.stringify(gate.logs)).toContain("status 403; it needs the key"));
    expect(await faultOf(gate)).toBeNull();
    expect((await verify(gate, before, ...required)).status).toBe(0);
    expect((await verify(gate, after, ...required)).status).toBe(3);

    witness.witnessctl("del-key", "-origin", gate.did, "-key", oldKey);
    const newKey = await witness.follow(gate);
    expect([newKey.split("+")[0], newKey === oldKey]).toEqual([gate.did, false]);
    // The gate is still pausing between tries, so the monitor has to wait.
    expect((await monitor(gate, "--gate", gate.did, ...required, "--wait", "40s")).status).toBe(0);
    for (const admitted of [before, after]) expect((await verify(gate, admitted, ...required)).status).toBe(0);

    const later = ["--gate", gate.inner.signer.did, ...required];
    expect([(await verify(gate, after, ...later)).status, (await monitor(gate, ...later)).status]).toEqual([3, 3]);
  });

  it.runIf(onPostgres)("finds no fault with two servers that race to it", async () => {
    const { witness, gate } = await witnessedGate();
    const servers = [gate, await serveCopy(gate)];
    let isBusy = true;
    const hurried = servers.map(async (server) => {
      while (isBusy) {
        // Each is made to think that the other's claim has lapsed.
        await server.db
          .updateTable("outbox")
          .set({ due_at: server.clock() - MINUTE })
          .execute();
        await server.inner.witnessRelay.startDue();
      }
    });
    for (let i = 0; i < 5; i++) await Promise.all(servers.map((server) => server.admit()));
    isBusy = false;
    await Promise.all(hurried);
    await cosigned(gate, witness);
    expect(await Promise.all(servers.map(faultOf))).toEqual([null, null]);
  });
});
