import fc from "fast-check";
import { beforeAll, expect, it } from "vitest";
import { signCheckpoint } from "../../src/crypto/checkpoint.js";
import { signerFromSeed } from "../../src/crypto/sodium.js";
import { exportLedger, verifyExport } from "../../src/ledger/export.js";
import { LEDGER_RULES } from "../../src/server/ledger-rules.js";
import { TestGate } from "../support/gate.js";
import { busyDay } from "../support/history.js";

let gate;
let early;
const exported = {};

beforeAll(async () => {
  gate = await TestGate.start();
  await gate.apply({ submission: { 10: "😀\u2028", 2: 1e21, "\uffff": [0.1] } });
  early = (await gate.inner.ledger.head()).checkpoint;
  await busyDay(gate);
  for (const kind of ["public", "private"]) {
    let text = "";
    for await (const piece of exportLedger(gate.inner.ledger.sql, { gate: gate.did, private: kind === "private" }))
      text += piece;
    exported[kind] = text.trimEnd().split("\n");
  }
});

async function* each(lines) {
  yield* lines;
}
const verify = (lines, options) => verifyExport(each(lines), { gate: gate.did, rules: LEDGER_RULES, ...options });

it.each(["public", "private"])("verifies a %s export alone, against an earlier checkpoint too", async (kind) => {
  const size = await gate.size();
  expect(await verify(exported[kind], { since: early })).toEqual({ sound: true, size, private: kind === "private" });
});

it("keeps answers, notes, reasons and the exam out of a public export", () => {
  for (const secret of ["by the limit", "Checked the invoice", "Left its scope", "examSalt", "heldOut"]) {
    expect([exported.public.join().includes(secret), exported.private.join().includes(secret)]).toEqual([false, true]);
  }
});

it.each([
  ["a line left out", (lines) => lines.toSpliced(4, 1), 3, "is missing"],
  ["its end cut off", (lines) => lines.slice(0, 6), 5, "is missing"],
  ["an edited time", (lines) => lines.with(3, lines[3].replace('Z"', '+00:00"')), 3, "one of the two was changed"],
  ["half a line", (lines) => lines.with(3, lines[3].slice(0, 40)), 2, "cannot be read"],
  ["a member that nothing signs", (lines) => lines.with(2, lines[2].replace("{", '{"note":1,')), 1, "cannot be read"],
  [
    "a member given twice",
    (lines) => lines.with(2, lines[2].replace('{"entry":{', '{"entry":{"kind":"x",')),
    1,
    "repeats",
  ],
])("names the entry in an export with %s", async (_what, edit, position, problem) => {
  expect(await verify(edit(exported.public))).toMatchObject({
    sound: false,
    position,
    problem: expect.stringContaining(problem),
  });
});

it("refuses another gate's export, a fork and a rollback", async () => {
  const signed = (size) => signCheckpoint({ size, root: new Uint8Array(32) }, gate.inner.signer);
  expect((await verify(exported.public, { gate: signerFromSeed().did })).problem).toContain("not signed by");
  expect((await verify(exported.public, { since: await signed(2) })).problem).toContain("has forked");
  expect((await verify(exported.public, { since: await signed(999) })).problem).toContain("cut short");
});

it.each(["public", "private"])("accepts no %s export with a letter changed", async (kind) => {
  const lines = exported[kind];
  const property = fc.asyncProperty(fc.integer({ min: 1, max: lines.length - 1 }), fc.nat(), async (line, pick) => {
    const letters = [...lines[line].matchAll(/[a-y]/g)];
    const { index } = letters[pick % letters.length];
    const edited = `${lines[line].slice(0, index)}z${lines[line].slice(index + 1)}`;
    expect((await verify(lines.with(line, edited))).sound).toBe(false);
  });
  await fc.assert(property, { seed: 4, numRuns: 40 });
});
