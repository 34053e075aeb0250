import { chmodSync, existsSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { examineHome } from "../../src/cli/doctor/examine.js";
import { createKeyFile } from "../../src/crypto/key-file.js";
import { DAY } from "../../src/crypto/time.js";
import { cli } from "../support/cli.js";
import { TestGate } from "../support/gate.js";

const keyOf = ({ home }) => join(home, "keys/gate.json");

async function remove(gate, ...paths) {
  await gate.stop();
  for (const path of paths) rmSync(join(gate.home, path), { recursive: true });
}

/** All but the disk, whose state is the machine's. */
async function problemsOf(gate) {
  const findings = await examineHome(gate.home, Date.now());
  return findings.flatMap(({ state, check, message }) =>
    state === "ok" || check === "disk" ? [] : [`${state}: ${message}`],
  );
}

it("finds nothing wrong before the first start or while serving, and makes no ledger", async () => {
  const gate = await TestGate.prepare();
  expect(await problemsOf(gate)).toEqual([]);
  expect(existsSync(join(gate.home, "ledger"))).toBe(false);
  await gate.serve();
  expect(await problemsOf(gate)).toEqual([]);
});

it("exits 0 on warnings, and 1 on an error", async () => {
  const gate = await TestGate.start({ settings: { supervisors: [] } });
  const doctor = () => cli(["doctor", "--home", gate.home]);
  expect(await doctor()).toMatchObject({ status: 0, stdout: expect.stringMatching(/warning .* no supervisor/) });
  await gate.inner.ledger.setFault("entry 0: it is missing");
  expect(await doctor()).toMatchObject({ status: 1, stdout: expect.stringMatching(/error .* entry 0: it is missing/) });
});

it.each([
  [/error: .*gate.yaml:1/, (gate) => writeFileSync(join(gate.home, "gate.yaml"), "supervisor: []")],
  [/error: .*raise the version/, (gate) => gate.writePolicy({ title: "Changed" })],
  [/error: others can read/, (gate) => chmodSync(keyOf(gate), 0o644)],
  [/error: .*its key is missing/, (gate) => rmSync(keyOf(gate))],
  [/error: .*not signed by/, (gate) => rmSync(keyOf(gate)) ?? createKeyFile(keyOf(gate))],
  [/error: the head is not the signed one/, (gate) => gate.db.updateTable("head").set({ size: 5 }).execute()],
  [/warning: .*risk-engine/, (gate) => gate.writeSettings({ authorities: {} })],
  [
    /warning: publicUrl is not HTTPS/,
    (gate) => gate.writeSettings({ publicUrl: "http://gate.example", rateLimit: true }),
  ],
  [
    /warning: UNSET_KEY/,
    (gate) => gate.writeSettings({ judge: { url: gate.risk.url, model: "m", apiKeyEnv: "UNSET_KEY" } }),
  ],
  [
    /warning: .*policy tresury/,
    (gate) => gate.writeSettings({ relyingParties: [{ did: gate.did, policies: ["tresury"] }] }),
  ],
  [/warning: .*ahead of this machine's clock/, (gate) => gate.advance(DAY) ?? gate.apply()],
  [/error: .*that ledger is missing/, (gate) => remove(gate, "ledger")],
  [/warning: there is a key but no ledger/, (gate) => remove(gate, "ledger", "keys/gate.used")],
  [
    /warning: com.example.marks has not taken 1/,
    ({ db, clock }) =>
      db
        .insertInto("outbox")
        .values({
          subject: "s",
          destination: "com.example.marks",
          position: 0,
          body: "{}",
          attempts: 3,
          due_at: clock() + DAY,
        })
        .execute(),
  ],
])("reports %s", async (expected, spoil) => {
  const gate = await TestGate.start();
  await spoil(gate);
  expect(await problemsOf(gate)).toContainEqual(expect.stringMatching(expected));
  await gate.stop();
});
