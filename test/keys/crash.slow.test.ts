import { cpSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { expectCleanAudit } from "../support/audit.js";
import { binary, cli } from "../support/cli.js";
import { TestGate } from "../support/gate.js";
import { gateKeyOf } from "../support/rotation.js";
import { scratch } from "../support/scratch.js";

const FAIL_AT = new URL("fail-at.mjs", import.meta.url);

it("leaves a home that starts, wherever a rotation is killed", { timeout: 600_000 }, async () => {
  const gate = await TestGate.start({ settings: { database: undefined } });
  const [{ client, credential }, first, original] = [await gate.admit(), gate.did, gate.home];
  await gate.stop();
  const outcomes = new Set();

  for (let step = 1; ; step++) {
    gate.home = scratch();
    cpSync(original, gate.home, { recursive: true });
    const env = { ...process.env, FAIL_AT: String(step), NODE_OPTIONS: `--import ${FAIL_AT}` };
    const { status } = await binary(["key", "rotate", "--home", gate.home], { env });
    if (status === 0) break;
    expect(status).toBe("SIGKILL");
    await expectCleanAudit(gate);
    const held = (await gateKeyOf(gate)).did;
    await gate.serve();
    outcomes.add(gate.did === first ? "not rotated" : held === first ? "finished by the start" : "rotated");

    expect((await gate.newAgent(client.connection.signer).decide({ operation: "invoice.read" })).outcome).toBe("ALLOW");
    expect((await (await fetch(credential.credentialStatus.statusListCredential)).json()).issuer).toBe(first);
    await gate.stop();
    expect(await cli(["key", "rotate", "--home", gate.home])).toMatchObject({ status: 0 });
    rmSync(join(gate.home, "ledger"), { recursive: true });
    await expect(gate.serve()).rejects.toThrow("has signed a ledger");
  }
  expect([...outcomes]).toEqual(["not rotated", "finished by the start", "rotated"]);
});
