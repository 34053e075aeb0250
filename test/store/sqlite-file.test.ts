import { copyFileSync, renameSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import Database from "better-sqlite3";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { read } from "../support/actions.js";
import { onPostgres } from "../support/database.js";
import { TestGate } from "../support/gate.js";

const fileOf = ({ home }) => join(home, "ledger/gate.db");
const get = ({ url }, path) => fetch(url + path);
const revocationOf = (gate, { agent, credentialId }) =>
  gate.document(gate.supervisorSigner, "revoke", { agent, credentialId, reason: "Stop." });

describe.skipIf(onPostgres)("a SQLite file that another program has locked", () => {
  it("holds up writes, but not reads or probes, and /readyz says so", async () => {
    const gate = await TestGate.start();
    const admitted = await gate.admit();
    const other = new Database(fileOf(gate)).exec("begin immediate");
    onTestFinished(() => other.close());
    const revocation = await revocationOf(gate, admitted);
    // The lock is held in this process, so a wait that blocked the process would never see it released.
    const revoked = gate.post(revocation);

    const readiness = async () => (await (await get(gate, "/readyz")).json()).reason;
    // On a slow machine the wait may run out before the lock is released, so the request is sent again.
    const retried = revoked.then(() => gate.post(revocation));
    await vi.waitUntil(async () => (await readiness()) === "writerStuck", { timeout: 30_000 });
    expect((await get(gate, "/healthz")).status).toBe(200);
    expect((await gate.relyingParty.status({ agent: admitted.agent })).standing).toBe("admitted");

    other.exec("rollback");
    expect((await retried).status).toBe(200);
    expect(await readiness()).toBeUndefined();
  });
});

describe.skipIf(onPostgres)("a running gate acknowledges nothing more", () => {
  const LOSSES = {
    "its ledger folder is deleted": (file) => rmSync(dirname(file), { recursive: true }),
    "its write-ahead log is deleted": (file) => rmSync(`${file}-wal`),
    "its file is replaced"(file) {
      copyFileSync(file, `${file}.copy`);
      renameSync(`${file}.copy`, file);
    },
  };

  it.each(Object.keys(LOSSES))("once %s", async (loss) => {
    const gate = await TestGate.start();
    const admitted = await gate.admit();
    LOSSES[loss](fileOf(gate));

    const decision = await gate.document(gate.relyingPartySigner, "decide", { action: read(admitted) });
    for (const document of [await revocationOf(gate, admitted), decision])
      expect(await gate.post(document)).toMatchObject({ status: 503, code: "unavailable" });
    expect((await get(gate, "/readyz")).status).toBe(503);
    expect(JSON.stringify(gate.logs)).toContain("was deleted or replaced");
  });

  it("when the file goes during the very write, even if the request is sent again", async () => {
    const gate = await TestGate.start();
    const revocation = await revocationOf(gate, await gate.admit());
    const { signer } = gate.inner;
    const sign = signer.sign.bind(signer);
    // The first thing that the gate signs is the checkpoint, just before the commit.
    vi.spyOn(signer, "sign").mockImplementationOnce((bytes) => {
      rmSync(fileOf(gate));
      return sign(bytes);
    });
    expect([(await gate.post(revocation)).status, (await gate.post(revocation)).status]).toEqual([503, 503]);
  });

  it("and turns unready without waiting for a write", async () => {
    const gate = await TestGate.start();
    await gate.admit();
    rmSync(fileOf(gate));
    await vi.waitUntil(async () => (await get(gate, "/readyz")).status === 503, { timeout: 30_000 });
  });
});
