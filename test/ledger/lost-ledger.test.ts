import { existsSync, mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { createKeyFile } from "../../src/crypto/key-file.js";
import { cli } from "../support/cli.js";
import { newPostgresDatabase, onPostgres } from "../support/database.js";
import { TestGate } from "../support/gate.js";
import { scratch } from "../support/scratch.js";

const remove = ({ home }, path) => rmSync(join(home, path), { recursive: true });

async function loseLedger(gate) {
  await gate.stop();
  if (onPostgres) gate.writeSettings({ database: await newPostgresDatabase() });
  else remove(gate, "ledger");
}

it("a key does not begin a second history, however often it is started, unless that is asked for", async () => {
  const gate = await TestGate.start();
  const { did } = gate;
  await loseLedger(gate);
  for (let start = 0; start < 2; start++) await expect(gate.serve()).rejects.toThrow("--new-ledger");
  expect(existsSync(join(gate.home, "ledger"))).toBe(false);

  gate.options.newLedger = true;
  expect((await gate.serve()).did).toBe(did);
  await gate.restart();
  expect(gate.logs.filter(({ msg }) => msg.includes("--new-ledger did nothing"))).toHaveLength(1);
});

it("a key that was made before the first start begins its first", async () => {
  const gate = await TestGate.prepare();
  const { did } = await createKeyFile(join(gate.home, "keys/gate.json"));
  expect((await gate.serve()).did).toBe(did);
});

it("a new key in the same home begins a ledger, and is then protected in turn", async () => {
  const gate = await TestGate.start();
  await loseLedger(gate);
  remove(gate, "keys/gate.json");
  await createKeyFile(join(gate.home, "keys/gate.json"));
  await loseLedger(await gate.serve());
  await expect(gate.serve()).rejects.toThrow("--new-ledger");
});

it("a home from a release that did not mark its key is protected after one start", async () => {
  const gate = await TestGate.start();
  remove(gate, "keys/gate.used");
  await loseLedger(await gate.restart());
  await expect(gate.serve()).rejects.toThrow("--new-ledger");
});

it("a backup can be restored after a start was refused", async () => {
  const gate = await TestGate.start();
  const { client } = await gate.admit();
  const backup = scratch();
  expect((await cli(["backup", backup, "--home", gate.home])).status).toBe(0);
  await loseLedger(gate);
  await expect(gate.serve()).rejects.toThrow("--new-ledger");

  const since = join(backup, "checkpoint.txt");
  expect((await cli(["restore", backup, "--home", gate.home, "--since", since])).status).toBe(0);
  await gate.serve();
  expect((await client.decide({ operation: "invoice.read" })).outcome).toBe("ALLOW");
});

it("a gate that cannot mark its key serves, and says so", async () => {
  const gate = await TestGate.start();
  remove(gate, "keys/gate.used");
  mkdirSync(join(gate.home, "keys/gate.used"));
  await gate.restart();
  expect(JSON.stringify(gate.logs)).toContain("gate.used cannot be written");
});
