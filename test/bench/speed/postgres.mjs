// Decisions on PostgreSQL, by one server and by two that share a ledger.
import { randomUUID } from "node:crypto";
import pg from "pg";
import { guardedCalls } from "./guarded.mjs";
import { CONNECTIONS } from "./server.mjs";
import { ceremonies, decisions, newTally } from "./workloads.mjs";

/** A new database on the server that `url` names. */
export async function scratchDatabase(url) {
  const name = `bench_${randomUUID().replaceAll("-", "")}`;
  const admin = new pg.Client(url);
  await admin.connect();
  await admin.query(`create database ${name}`);
  return {
    url: Object.assign(new URL(url), { pathname: name }).href,
    async drop() {
      await admin.query(`drop database ${name} with (force)`);
      await admin.end();
    },
  };
}

/** Shares out the documents and the connections, as a load balancer would. */
function together(gates) {
  return {
    did: gates[0].did,
    async send(documents, tally) {
      const started = performance.now();
      const parts = gates.map(() => ({ ...newTally(), latencies: tally.latencies }));
      const shareOf = (n) => documents.filter((_, i) => i % gates.length === n);
      const replies = await Promise.all(
        gates.map((gate, n) => gate.send(shareOf(n), parts[n], CONNECTIONS / gates.length)),
      );
      tally.elapsed += performance.now() - started;
      for (const { cpu } of parts) tally.cpu += cpu;
      return replies.flat();
    },
  };
}

export async function postgresRows([first, second], requests) {
  const agents = await ceremonies(first, newTally(), 100, first.policy);
  return {
    "decide, PostgreSQL": (tally) => decisions(first, tally, requests, agents),
    "decide, PostgreSQL, two servers": (tally) => decisions(together([first, second]), tally, requests, agents),
    "guarded call, PostgreSQL": await guardedCalls(first, requests / 2),
  };
}
