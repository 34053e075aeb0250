import { cpSync, existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import Database from "better-sqlite3";
import { beforeAll, describe, expect, it } from "vitest";
import { signerFromSeed } from "../../src/crypto/sodium.js";
import { cli } from "../support/cli.js";
import { TestGate } from "../support/gate.js";
import { busyDay } from "../support/history.js";
import { scratch } from "../support/scratch.js";

let gate;
let older;
const saved = join(scratch(), "checkpoint.txt");
const fileOf = (home) => join(home, "ledger/gate.db");

function copyOfHome() {
  const home = scratch();
  cpSync(gate.home, home, { recursive: true });
  return home;
}

beforeAll(async () => {
  gate = await TestGate.start();
  await gate.stop();
  older = copyOfHome();
  await busyDay(await gate.serve());
  expect((await cli(["ledger", "checkpoint", saved, "--home", gate.home])).status).toBe(0);
  await gate.stop();
});

describe("audit", () => {
  it("passes a sound home against a checkpoint re-saved on Windows, and leaves its file as it was", async () => {
    const resaved = join(scratch(), "checkpoint.txt");
    writeFileSync(resaved, `\ufeff${readFileSync(saved, "utf8").trimEnd().replaceAll("\n", " \r\n")}`);
    const before = readFileSync(fileOf(gate.home));
    const { status, stdout } = await cli(["audit", "--home", gate.home, "--since", resaved, "--json"]);
    expect([status, JSON.parse(stdout)]).toEqual([
      0,
      { sound: true, size: 22, rolesFrom: 1, gate: gate.did, gateFrom: "keys/gate.json" },
    ]);
    expect(readFileSync(fileOf(gate.home)).equals(before)).toBe(true);
  });

  it("needs no key, and says whose word it took for the gate", async () => {
    const home = copyOfHome();
    rmSync(join(home, "keys"), { recursive: true });
    expect(await cli(["audit", "--home", home])).toMatchObject({
      status: 0,
      stdout: expect.stringContaining("the ledger itself"),
    });
    expect((await cli(["audit", "--home", home, "--gate", signerFromSeed().did])).status).toBe(1);
  });

  it("fails a home that was rolled back", async () => {
    const result = await cli(["audit", "--home", older, "--since", saved]);
    expect(result).toMatchObject({ status: 1, stdout: expect.stringContaining("rolled back") });
  });

  it.each([
    ["is not a database", () => "not a database, though long enough to be taken for one".repeat(10)],
    ["is empty", () => ""],
    ["was cut in half", (bytes) => bytes.subarray(0, bytes.length / 2)],
  ])("fails a file that %s, with a message", async (_what, damage) => {
    const home = copyOfHome();
    writeFileSync(fileOf(home), damage(readFileSync(fileOf(home))));
    expect(await cli(["audit", "--home", home])).toEqual({
      status: 1,
      stdout: expect.stringContaining("damaged"),
      stderr: "",
    });
  });

  it("fails a file whose index hides a row that its table holds", async () => {
    const home = copyOfHome();
    const db = new Database(fileOf(home)).unsafeMode();
    db.exec(`pragma writable_schema = on;
      update sqlite_schema set sql = replace(sql, '(agent,', '(caller,') where name = 'later_decisions_by_agent'`).close();
    expect(await cli(["audit", "--home", home])).toMatchObject({
      status: 1,
      stdout: expect.stringContaining("later_decisions_by_agent"),
    });
  });

  it("exits 2, and makes nothing, when there is nothing to audit", async () => {
    const home = join(scratch(), "absent");
    expect(await cli(["audit", "--home", home])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("no ledger"),
    });
    expect(existsSync(home)).toBe(false);
    const notOne = await cli(["audit", "--home", gate.home, "--since", join(gate.home, "gate.yaml")]);
    expect(notOne).toMatchObject({ status: 2, stderr: expect.stringContaining("not a checkpoint") });
  });

  it("exits 2, not 1, when the database cannot be reached", async () => {
    const home = scratch();
    writeFileSync(join(home, "gate.yaml"), `database: postgres://nobody@127.0.0.1:${new URL(gate.url).port}/none`);
    expect(await cli(["audit", "--home", home])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("could not audit"),
    });
  });
});

describe("ledger", () => {
  it("does not replace a saved checkpoint with one that does not extend it", async () => {
    const before = readFileSync(saved, "utf8");
    expect((await cli(["ledger", "checkpoint", saved, "--home", older])).status).toBe(1);
    expect(readFileSync(saved, "utf8")).toBe(before);
  });

  it("exports to a new file only, which verifies however its lines end, until it is edited", async () => {
    const file = join(scratch(), "ledger.jsonl");
    const verify = () => cli(["ledger", "verify", file, "--gate", gate.did, "--since", saved]);
    expect((await cli(["ledger", "export", file, "--home", gate.home])).status).toBe(0);
    const text = readFileSync(file, "utf8");
    expect((await cli(["ledger", "export", file, "--home", older])).status).toBe(2);
    expect(readFileSync(file, "utf8")).toBe(text);

    writeFileSync(file, `\ufeff${text.replaceAll("\n", "\r\n\r\n")}`);
    expect(await verify()).toMatchObject({ status: 0, stdout: "Sound: 22 public entries.\n" });
    writeFileSync(file, text.replace('"cause":"revoked"', '"cause":"lapsed"'));
    expect((await verify()).status).toBe(1);
    writeFileSync(file, "x".repeat(17 * 1024 * 1024));
    expect(await verify()).toMatchObject({ status: 2, stderr: expect.stringContaining("longer than 16 MiB") });
  });
});
