// What the supervisor's queue costs with 100,000 applications waiting, as a ratio to its cost with 100.
import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { base58 } from "@scure/base";
import { pino } from "pino";
import { sha256, sha256Hex } from "../../dist/crypto/sha256.js";
import { closeGate, openGate } from "../../dist/server/open-gate.js";
import { addSupervisor } from "../../dist/server/supervisor-list.js";
import { viewOverview } from "../../dist/supervision/overview.js";
import { listQueue } from "../../dist/supervision/queue.js";
import { viewerOf } from "../../dist/supervision/viewer.js";

const SIZES = [100, 100_000];
const ROUNDS = 200;
const SUPERVISOR = "did:example:supervisor";
const START = Date.now() - 1e9;

const agentOf = (n) => `did:key:z6Mk${base58.encode(sha256(String(n)))}`;
const idOf = (n) => `app-${(START + n).toString(36)}${sha256Hex(String(n)).slice(0, 20)}`;

/** Rows that rehash, as reading a name demands, but are in no tree: the queue asks for no proofs. */
function rowsOf(n) {
  const detail = JSON.stringify({ request: null, submission: { name: `agent ${n}`, statement: "word ".repeat(400) } });
  const entry = JSON.stringify({ kind: "applicationOpened", index: n, commitment: sha256Hex(detail) });
  const times = { since: START + n, opened_at: START + n, respond_by: START + n };
  return {
    entries: { position: n, digest: sha256Hex(entry), subtrees: Buffer.alloc(0), entry, detail },
    applications: {
      ...{ position: n, id: idOf(n), agent: agentOf(n), policy_id: "treasury", policy_version: "1.0", ...times },
      ...{ attempt: 1, state: "waiting", refusals: 0, passed: 1, score: 1, verdict: "validated", tier: 2 },
    },
  };
}

async function gateWith(size) {
  const home = mkdtempSync(join(tmpdir(), "admission-gate-bench-"));
  cpSync(new URL("../fixtures/policies/treasury/", import.meta.url), join(home, "policies/treasury"), {
    recursive: true,
  });
  await addSupervisor(home, { did: SUPERVISOR });
  const gate = await openGate({ home, log: pino({ level: "silent" }) });
  await gate.store.writes.db.transaction().execute(async (db) => {
    // The entry that records the supervisor's role is in the way of the first row.
    await db.deleteFrom("entries").where("position", ">", 0).execute();
    for (let first = 1; first <= size; first += 100) {
      const rows = Array.from({ length: 100 }, (_, i) => rowsOf(first + i));
      for (const table of ["entries", "applications"])
        await db
          .insertInto(table)
          .values(rows.map((row) => row[table]))
          .execute();
    }
  });
  return gate;
}

const list = (viewer, filter, after) => listQueue(viewer, filter, { after, limit: 25 });

/** `n` is an application chosen anew each round, from anywhere in the queue. The number is how many items to expect. */
const READS = {
  "first page": [25, (viewer) => list(viewer, {})],
  "a page anywhere": [25, (viewer, n) => list(viewer, {}, [START + n, n])],
  "history, anywhere": [25, (viewer, n) => list(viewer, { state: "all" }, [0, -(n + 26)])],
  "search by key": [1, (viewer, n) => list(viewer, { search: agentOf(n).slice(8, 20) })],
  "search by id": [1, (viewer, n) => list(viewer, { search: idOf(n) })],
  "search by words, no match": [0, (viewer) => list(viewer, { search: "nobody" })],
  "count of what waits": [undefined, viewOverview],
};

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

const gates = [await gateWith(SIZES[0]), await gateWith(SIZES[1])];
try {
  const results = {};
  for (const [name, [expected, read]] of Object.entries(READS)) {
    const times = SIZES.map(() => []);
    for (let round = 0; round < ROUNDS; round++) {
      for (const [i, gate] of gates.entries()) {
        const n = 1 + ((round * 7919) % (SIZES[i] - 26));
        const began = performance.now();
        const { items } = await read(await viewerOf(gate, SUPERVISOR), n);
        times[i].push(performance.now() - began);
        if (items?.length !== expected) throw new Error(`${name} gave ${items?.length} items, not ${expected}`);
      }
    }
    const [few, many] = times.map(median);
    results[name] = { "100, ms": +few.toFixed(2), "100,000, ms": +many.toFixed(2), ratio: +(many / few).toFixed(2) };
  }
  console.table(results);
} finally {
  for (const gate of gates) {
    await closeGate(gate);
    rmSync(gate.home, { recursive: true });
  }
}
