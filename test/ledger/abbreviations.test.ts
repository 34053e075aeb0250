import fc from "fast-check";
import { expect, it } from "vitest";
import { canonicalJson } from "../../src/crypto/json.js";
import { sha256Hex } from "../../src/crypto/sha256.js";
import { abbreviate, expand } from "../../src/ledger/abbreviations.js";
import { openRecord } from "../../src/ledger/records.js";
import { TestGate } from "../support/gate.js";

const kind = "actionDecided";
const [at, agent] = ["2026-01-31T09:30:00.000Z", "did:key:zAgent"];
const detail = { action: { agent }, evaluation: { gate: "did:key:zGate", inputs: [{ source: "did:key:zSender" }] } };
const EVERY_PHRASE = Array.from({ length: 29 }, (_, i) => `\x06${String.fromCharCode(48 + i)}`).join("");

it("reads every mark as it was stored", () => {
  const entry = { kind, at, agent };
  expect(expand("\x01 \x02", { entry })).toBe(`${at} zAgent`);
  expect(expand("\x03 \x04 \x05", { entry, detail })).toBe(`zGate zSender {"agent":"${agent}"}`);
  // Ledgers hold these phrases by their marks, so this digest must never change.
  expect(sha256Hex(expand(expand(EVERY_PHRASE, { entry }), { entry, detail }))).toBe(
    "8b12e6360dbf0165cc1a42784d26c9707e8d99fd2307d98e803f50a9439b3e63",
  );
});

it("gives back any JSON text, whatever its values hold", () => {
  const phrase = expand("\x064", { entry: { kind, at } });
  const piece = fc.constantFrom(at, agent, "z", "did:key:", "\x01", "\x05", "\x060", "$&", "$`", '"', "😀", phrase);
  const text = fc.oneof(
    fc.array(piece, { maxLength: 4 }).map((pieces) => pieces.join("")),
    fc.constant("z".repeat(400)),
  );
  const holds = (agent, gate, source, target, more) => {
    const action = { agent, target };
    const detail = { action, evaluation: { gate, inputs: [{ source }] } };
    const json = canonicalJson({ detail, action, more, input: JSON.parse(phrase.slice(0, -1)) });
    const entry = { kind, at, agent };
    for (const context of [{ entry }, { entry, detail }]) {
      expect(expand(abbreviate(json, context), context)).toBe(json);
      expect(expand(json, context)).toBe(json);
    }
  };
  fc.assert(fc.property(text, text, text, text, text, holds), { seed: 1, numRuns: 500 });
});

it("stores a decision in a third of a page, with its action once", async () => {
  const gate = await TestGate.start();
  const { client } = await gate.admit();
  const rowFor = async (target) => {
    const decision = await client.decide({ operation: "payment.release", target, params: { amount: 120 } });
    return gate.inner.ledger.sql.find("entries", { digest: decision.evidenceDigest });
  };
  const row = await rowFor("invoice-1999");
  expect(row.entry.length + row.detail.length + row.request.length).toBeLessThan(1200);
  expect((row.detail + row.request).split("invoice-1999")).toHaveLength(2);
  expect(JSON.parse(openRecord(row).text.request).payload.action.target).toBe("invoice-1999");

  const edited = (change) => () => openRecord({ ...row, ...change });
  expect(edited({ detail: row.detail.replace("\x064", "\x065") })).toThrow("its detail does not match");
  expect(edited({ request: row.request.replace("\x05", "\x04") })).toThrow("its kept request does not match");
});

it("takes a forged detail that cannot be expanded for a fault", () => {
  const forged = '{"action":1e999}';
  const entry = canonicalJson({ kind, index: 0, commitment: sha256Hex(forged) });
  const row = { position: 0, digest: sha256Hex(entry), entry, detail: forged, request: "\x05" };
  for (const damaged of [row, { ...row, detail: Buffer.from(forged) }])
    expect(() => openRecord(damaged)).toThrow(expect.objectContaining({ code: "ledgerFault" }));
});

it("lets no value of a forged row multiply", () => {
  const entry = { kind, agent: "z".repeat(1000) };
  expect(expand("\x02".repeat(100), { entry })).toHaveLength(1099);
  const evaluation = { gate: "\x05".repeat(300), inputs: [{ source: "\x03".repeat(300) }] };
  expect(expand("\x04", { entry, detail: { action: {}, evaluation } })).toBe("\x04");
});
