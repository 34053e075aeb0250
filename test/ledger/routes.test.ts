import { base64 } from "@scure/base";
import { beforeAll, expect, it } from "vitest";
import { openCheckpoint } from "../../src/crypto/checkpoint.js";
import { digest } from "../../src/crypto/digest.js";
import { canonicalJson } from "../../src/crypto/json.js";
import { leafHash, verifyConsistency, verifyInclusion } from "../../src/crypto/merkle.js";
import { verifyWithSodium } from "../../src/crypto/sodium.js";
import { TestGate } from "../support/gate.js";
import { busyDay } from "../support/history.js";

let gate;
let early;
const get = (path) => fetch(`${gate.url}/ledger/${path}`);
const open = (checkpoint) => openCheckpoint(checkpoint, gate.did, verifyWithSodium);
const tree = async () => open(await (await get("checkpoint")).text());

beforeAll(async () => {
  gate = await TestGate.start();
  await gate.answered();
  early = await tree();
  await busyDay(gate);
});

it("proves every entry, and shows nothing of what lies beside it", async () => {
  const rows = await gate.db.selectFrom("entries").select("digest").orderBy("position").execute();
  expect((await tree()).size).toBe(rows.length);
  for (const [position, row] of rows.entries()) {
    const text = await (await get(`entries/${row.digest}`)).text();
    const { entry, index, inclusion, checkpoint } = JSON.parse(text);
    expect([digest(entry), index, entry.previous]).toEqual([row.digest, position, rows[position - 1]?.digest ?? null]);
    expect(
      verifyInclusion(leafHash(canonicalJson(entry)), index, inclusion.map(base64.decode), await open(checkpoint)),
    ).toBe(true);
    expect(text).not.toMatch(/Left its scope|Checked the invoice|by the limit|heldOut|salt/);
  }
});

it("proves that the ledger extends an earlier checkpoint", async () => {
  const now = await tree();
  const { proof } = await (await get(`consistency?from=${early.size}&to=${now.size}`)).json();
  expect(verifyConsistency(early, now, proof.map(base64.decode))).toBe(true);
});

it.each(["from=0&to=0", "from=0&to=3", "from=3&to=3"])("needs no hashes for %s", async (query) => {
  expect(await (await get(`consistency?${query}`)).json()).toEqual({ proof: [] });
});

it.each([
  "",
  "from=1",
  "from=3&to=2",
  "from=-1&to=2",
  "from=1.5&to=2",
  "from=one&to=2",
  "from=1&from=2&to=3",
  "from=1&to=100000",
  `from=1&to=${"9".repeat(400)}`,
])("refuses the range %.30s", async (query) => {
  const response = await get(`consistency?${query}`);
  expect([response.status, (await response.json()).message]).toEqual([400, expect.stringContaining("from <= to")]);
});

it.each(["0".repeat(64), "abc", "%00", "'%20or%201=1"])("has no entry %s", async (name) => {
  expect((await get(`entries/${name}`)).status).toBe(404);
});
