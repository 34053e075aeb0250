import { sql as raw } from "kysely";
import { beforeAll, describe, expect, it } from "vitest";
import { enforceDeadlines } from "../../src/admission/deadlines.js";
import { signCheckpoint } from "../../src/crypto/checkpoint.js";
import { canonicalJson } from "../../src/crypto/json.js";
import { Frontier, leafHash } from "../../src/crypto/merkle.js";
import { sha256Hex } from "../../src/crypto/sha256.js";
import { signerFromSeed } from "../../src/crypto/sodium.js";
import { DAY } from "../../src/crypto/time.js";
import { auditLedger } from "../../src/ledger/audit.js";
import { openRecord } from "../../src/ledger/records.js";
import { signDocument } from "../../src/protocol/document.js";
import { LEDGER_RULES } from "../../src/server/ledger-rules.js";
import { Sql } from "../../src/store/sql.js";
import { TestGate } from "../support/gate.js";
import { busyDay } from "../support/history.js";
import { HELD_OUT, wrongOn } from "../support/treasury.js";

let gate;
let rows;
let earlyCheckpoint;

beforeAll(async () => {
  gate = await TestGate.start();
  earlyCheckpoint = (await gate.inner.ledger.head()).checkpoint;
  await busyDay(gate);
  rows = await gate.db.selectFrom("entries").selectAll().orderBy("position").execute();
});

const positionOf = (kind, nth = 0) => rows.filter(({ entry }) => JSON.parse(entry).kind === kind)[nth].position;

/** Audits the ledger as `tamper` leaves it, and then puts it back. */
async function auditAfter(tamper, options) {
  const db = await gate.db.startTransaction().execute();
  try {
    await (typeof tamper === "string" ? raw.raw(tamper).execute(db) : tamper(db));
    return await auditLedger(new Sql(db, gate.inner.ledger.sql.dialect), {
      gate: gate.did,
      rules: LEDGER_RULES,
      ...options,
    });
  } finally {
    await db.rollback().execute();
  }
}

const untouched = async () => {};

/** Edits one record, and makes every hash agree again. With `signer`, it signs the result, as a dishonest gate could. */
const rewrite = (target, edit, signer) => async (db) => {
  const frontier = new Frontier();
  let previous = null;
  for (const row of rows) {
    const opened = openRecord(row);
    const record = { entry: opened.entry, detail: opened.detail, request: JSON.parse(opened.text.request) };
    if (row.position === target) await edit(record);
    const request = record.request && canonicalJson(record.request);
    const detail = canonicalJson({ ...record.detail, request: request && sha256Hex(request) });
    const entry = canonicalJson({ ...record.entry, previous, commitment: sha256Hex(detail) });
    previous = sha256Hex(entry);
    const values = {
      entry,
      detail,
      request,
      digest: previous,
      subtrees: Buffer.concat(frontier.append(leafHash(entry))),
    };
    await db.updateTable("entries").set(values).where("position", "=", row.position).execute();
  }
  const checkpoint = signer && (await signCheckpoint(frontier.head(), signer));
  await db
    .updateTable("head")
    .set({ digest: previous, frontier: Buffer.concat(frontier.hashes), checkpoint })
    .execute();
};

describe("an honest ledger", () => {
  it("is sound, and extends each of its checkpoints", async () => {
    const progress = [];
    const options = { since: earlyCheckpoint, onProgress: (...step) => progress.push(step) };
    expect(await auditAfter(untouched, options)).toEqual({ sound: true, size: rows.length });
    expect(progress.at(-1)).toEqual([rows.length, rows.length]);
  });

  it("is sound after every way that an application or a credential can end", async () => {
    const other = await TestGate.start({ policy: { maxAttempts: 100 } });
    const agent = other.newAgent();
    const offered = async () => {
      const application = await other.approved({ agent });
      await agent.requestOffer(application.applicationId);
      return application;
    };
    await other.admit({ agent });
    await other.admit({ agent });
    await other.admit({ agent, answer: wrongOn(HELD_OUT) });
    await offered();
    const withdrawn = await offered();
    await other.supervisor.revoke({ ...withdrawn, credentialId: withdrawn.applicationId }, "Withdrawn.");
    await other.supervisor.deny(await other.apply({ agent }));
    const unreadable = await other.apply({ agent });
    for (let i = 0; i < 3; i++) await expect(other.respond(unreadable, () => "Perhaps.")).rejects.toThrow();
    await expect(agent.collect((await other.blocked({ agent })).applicationId)).rejects.toThrow();
    await other.relyingParty.redeem("no.such.grant", { agent: agent.did, operation: "invoice.read" });
    await offered();
    const late = await other.apply();
    other.advance(8 * DAY);
    await expect(other.respond(late)).rejects.toThrow();
    await enforceDeadlines(other.inner);

    const entries = (await other.db.selectFrom("entries").select("entry").execute()).map(({ entry }) =>
      JSON.parse(entry),
    );
    expect(new Set(entries.flatMap(({ kind, cause }) => (cause ? [`${kind} ${cause}`] : []))).size).toBe(8);
    expect(await auditLedger(other.inner.ledger.sql, { gate: other.did, rules: LEDGER_RULES })).toEqual({
      sound: true,
      size: entries.length,
    });
  });

  it("is sound with the decisions of a gateway that signs nothing", async () => {
    const other = await TestGate.start();
    const { agent } = await other.admit();
    const { token } = await other.relyingParty.connection.send("openSession", {});
    const response = await fetch(`${other.url}/access/v1/evaluation`, {
      method: "POST",
      headers: { authorization: `Bearer ${token}`, "content-type": "application/json" },
      body: JSON.stringify({
        subject: { type: "agent", id: agent },
        action: { name: "payment.prepare" },
        resource: { type: "invoice", id: "1" },
      }),
    });
    expect((await response.json()).decision).toBe(true);
    expect(await auditLedger(other.inner.ledger.sql, { gate: other.did, rules: LEDGER_RULES })).toEqual({
      sound: true,
      size: 9,
    });
  });

  it("is sound while the gate goes on writing", async () => {
    const other = await TestGate.start();
    await other.admit();
    const size = await other.size();
    const facts = { applicationId: "app-0", agent: other.did, cause: "lapsed" };
    const writes = [];
    const onProgress = () => writes.push(other.inner.ledger.write((tx) => tx.record("applicationClosed", facts, {})));
    expect(await auditLedger(other.inner.ledger.sql, { gate: other.did, rules: LEDGER_RULES, onProgress })).toEqual({
      sound: true,
      size,
    });
    await Promise.all(writes);
    expect(await other.size()).toBe(size + 1);
  });
});

describe("an edit by someone without the gate's key", () => {
  it.each([
    [
      "update entries set entry = replace(entry, 'true', 'false') where position >= 5",
      5,
      "does not hash to its digest",
    ],
    ["update entries set detail = '{}' where position = 2", 2, "detail does not match its commitment"],
    [
      "update entries set request = replace(request, 'approve', 'deny') where position = 5",
      5,
      "request does not match",
    ],
    ["update entries set request = null where position = 5", 5, "request does not match"],
    [
      "update entries set subtrees = (select subtrees from entries where position = 0) where position = 4",
      4,
      "stored tree",
    ],
    ["update entries set subtrees = 'text' where position = 4", 4, "stored tree"],
    ["delete from entries where position = 5", 5, "is missing"],
    ["delete from entries where position >= 9", 9, "is missing"],
    [
      "insert into entries select 500, 'x', subtrees, entry, detail, request from entries where position = 3",
      500,
      "outside",
    ],
    [
      "insert into entries select -1, 'x', subtrees, entry, detail, request from entries where position = 3",
      -1,
      "outside",
    ],
    ["update head set digest = 'x'", undefined, "head does not follow"],
    ["update head set size = 3", undefined, "head does not follow"],
    ["update head set checkpoint = replace(checkpoint, '— ', '— x')", undefined, "checkpoint does not hold"],
    ["update head set checkpoint = null", 0, "outside"],
    ["delete from head", undefined, "has no head"],
    ["drop table reports", undefined, "damaged"],
  ])("is named: %s", async (statement, position, problem) => {
    const report = await auditAfter(statement);
    expect([report.sound, report.position, report.problem]).toEqual([
      false,
      position,
      expect.stringContaining(problem),
    ]);
  });

  it("is named when every hash has been made to agree", async () => {
    const report = await auditAfter(
      rewrite(rows.length - 1, ({ entry }) => Object.assign(entry, { at: "2020-01-01T00:00:00.000Z" })),
    );
    expect(report.problem).toBe("the entries are not those that the checkpoint signs");
  });

  it("is named when the ledger is signed anew with another key", async () => {
    expect((await auditAfter(rewrite(0, untouched, signerFromSeed()))).problem).toContain(`not signed by ${gate.did}`);
  });
});

describe("an edit of the current state", () => {
  it.each([
    [
      "update standings set state = 'admitted' where state = 'revoked'",
      "has state admitted, where the entries give revoked",
    ],
    ["update credentials set tier = 2 where tier = 1", "has tier 2, where the entries give 1"],
    ["update status_lists set bits = (select frontier from head)", "in status_lists, 1 differs in bits"],
    ["update policies set definition = replace(definition, '10000', '99999')", "differs in definition"],
    ["update decisions set redeemer = null", "has redeemer null"],
    ["update delegations set withdrawn_entry = null", "has withdrawn_entry null"],
    [
      "insert into standings values ('did:key:intruder', 'treasury', 1, 'admitted', null, 2, null)",
      "intruder treasury was made by no entry",
    ],
  ])("is named: %s", async (statement, problem) => {
    expect(await auditAfter(statement)).toMatchObject({ sound: false, problem: expect.stringContaining(problem) });
  });

  it.each([
    "policies",
    "applications",
    "submissions",
    "credentials",
    "standings",
    "escalations",
    "reports",
    "unsettled",
  ])("is named: %s emptied", async (table) => {
    expect((await auditAfter(`delete from ${table}`)).problem).toMatch(new RegExp(`in ${table}, .* is missing`));
  });
});

describe("a forgery by the gate itself", () => {
  const stranger = signerFromSeed();
  const entry = (changes) => (record) => Object.assign(record.entry, changes);
  const resigned = (changes, signer) => async (record) => {
    record.request = await signDocument({ ...record.request, ...changes }, signer ?? gate.supervisorSigner);
  };
  const requestFrom = (kind, nth) => (record) => {
    record.request = JSON.parse(rows[positionOf(kind, nth)].request);
  };
  const withoutRequest = (record) => Object.assign(record, { request: null });

  it.each([
    ["supervisorGate", "nobody asked for", withoutRequest, "has no signed request"],
    ["actionDecided", "nobody asked for", withoutRequest, "has no signed request"],
    ["credentialEnded", "nobody asked for", withoutRequest, "has no signed request"],
    ["supervisorGate", "that someone else gave", resigned({ issuer: stranger.did }, stranger), "from someone else"],
    ["supervisorGate", "signed with another key", resigned({}, stranger), "not signed by its issuer"],
    ["supervisorGate", "meant for another gate", resigned({ recipient: stranger.did }), "addressed to another gate"],
    ["supervisorGate", "meant for another application", requestFrom("supervisorGate", 1), "asks for something else"],
    ["supervisorGate", "behind a revocation", requestFrom("credentialEnded"), "of another task"],
    ["supervisorGate", "that reverses the decision", entry({ passed: false }), "asks for something else"],
    [
      "understandingGate",
      "with edited answers",
      ({ request }) => request.payload.answers.pop(),
      "signature does not match",
    ],
    [
      "applicationOpened",
      "with another submission",
      ({ detail }) => Object.assign(detail, { submission: {} }),
      "something else",
    ],
    ["credentialIssued", "for another credential", entry({ credentialId: "0".repeat(64) }), "something else"],
    [
      "credentialIssued",
      "that names other gates",
      ({ entry }) => Object.assign(entry.gates, { supervisorApproval: "" }),
      "both gates",
    ],
    ["actionDecided", "for another action", entry({ actionDigest: "0".repeat(64) }), "something else"],
    ["actionReviewed", "that reverses the review", entry({ decision: "deny" }), "something else"],
    ["actionReported", "that turns unknown into success", entry({ result: "succeeded" }), "something else"],
    ["authorityDelegated", "with a wider scope", entry({ scope: ["payment.*"] }), "something else"],
    ["delegationWithdrawn", "of another delegation", entry({ delegationId: "del-0" }), "something else"],
    ["actionDecided", "of an unknown kind", entry({ kind: "favour" }), "cannot follow"],
    ["actionDecided", "with a field left out", entry({ outcome: undefined }), "cannot follow"],
    ["actionDecided", "in an unknown format", entry({ format: 2 }), "format is unknown"],
  ])("is named: %s %s", async (kind, _how, edit, problem) => {
    const position = positionOf(kind);
    const report = await auditAfter(rewrite(position, edit, gate.inner.signer));
    expect(report).toMatchObject({ sound: false, position, problem: expect.stringContaining(problem) });
  });

  it("is named: one request that takes effect twice", async () => {
    const other = await TestGate.start();
    const { client } = await other.admit();
    const { entry, detail, text } = await other.recordOf(await client.decide({ operation: "invoice.read" }));
    const { index: position } = entry;
    const request = { text: text.request, digest: detail.request };
    await other.inner.ledger.write(
      (tx) => tx.record("actionDecided", { ...entry, decisionId: "dec-again" }, detail),
      request,
    );
    expect((await auditLedger(other.inner.ledger.sql, { gate: other.did, rules: LEDGER_RULES })).problem).toBe(
      `entry ${position + 1}: its kept request had already taken effect`,
    );
  });
});

describe("a saved checkpoint", () => {
  const signed = (size, signer = gate.inner.signer) => signCheckpoint({ size, root: new Uint8Array(32) }, signer);

  it.each([
    ["a ledger that was cut short", () => signed(rows.length + 1), "cut short"],
    ["a fork of the same size", () => signed(rows.length), "has forked"],
    ["a fork that has grown", () => signed(3), "has forked"],
    ["a ledger replaced under a new key", () => signed(3, signerFromSeed()), "saved checkpoint does not hold"],
  ])("shows %s", async (_what, checkpoint, problem) => {
    expect((await auditAfter(untouched, { since: await checkpoint() })).problem).toContain(problem);
  });
});
