// Server CPU per request for the gate and for what it is compared with, interleaved in one run. docs/performance.md has the method.
import { fork } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { cpus, tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { authzenRows, ONE_RULE_POLICY } from "./speed/authzen.mjs";
import { exchangesOfCall, guardedCalls } from "./speed/guarded.mjs";
import { historyRows, TOTALS_POLICY } from "./speed/history.mjs";
import { diskPerDecision, examplePolicy, fillHome, scenarioPolicy, writeHome } from "./speed/homes.mjs";
import { startCerbos, startOpa } from "./speed/peers.mjs";
import { postgresRows, scratchDatabase } from "./speed/postgres.mjs";
import { CONNECTIONS, Server } from "./speed/server.mjs";
import { ceremonies, decisions, newTally, statuses } from "./speed/workloads.mjs";

const { values: options } = parseArgs({
  options: {
    rounds: { type: "string", default: "7" },
    /** Also measure a gate whose ledger has this many entries. */
    large: { type: "string" },
    /** Keep the large home in this folder, for the next run. */
    keep: { type: "string" },
    /** Also measure a decision whose running totals cover this many actions, rather than 100. */
    window: { type: "string" },
    /** Also measure these programs. */
    cerbos: { type: "string" },
    opa: { type: "string" },
    /** Also measure in a new database on the PostgreSQL server of this URL. */
    postgres: { type: "string" },
    /** Only the rows whose name matches. */
    only: { type: "string", default: "" },
  },
});
const [SMALL, REQUESTS, WARM_UP_ROUNDS] = [10_000, 2000, 2];
const BIN = "../../../dist/cli/main.js";
const scratch = mkdtempSync(join(tmpdir(), "admission-gate-bench-"));
const servers = [];

/** Each row that is also given as a multiple of another. */
const COMPARED = [
  ["AuthZEN", "Cerbos"],
  ["AuthZEN, costly", "Cerbos"],
  ["AuthZEN", "OPA"],
  ["decide with two totals", "decide with no total"],
  ["decide with two totals, large", "decide with two totals"],
  ["decide, PostgreSQL", "decide"],
  ["decide, PostgreSQL, two servers", "decide, PostgreSQL"],
  ...["ceremony", "decide", "status"].map((name) => [`${name}, large`, name]),
];

async function started(starting) {
  const server = await starting;
  servers.push(server);
  return server;
}

async function serveGate(home, policy, { size = 0, database } = {}) {
  writeHome(home, policy, database);
  const dids = await fillHome(home, policy, size);
  const gate = await started(Server.start(BIN, "serve", "--home", home, "--port", "0", "--json"));
  // The audit that follows a start is a one-off, and would be charged to whichever row ran first.
  while (!/^admission_gate_audits_total.* [1-9]/m.test(await (await fetch(`${gate.url}/metrics`)).text()))
    await sleep(500);
  return Object.assign(gate, { home, dids, policy });
}

async function rowsOf(gate, suffix = "") {
  const agents = await ceremonies(gate, newTally(), 100, gate.policy);
  return {
    [`ceremony${suffix}`]: (tally) => ceremonies(gate, tally, REQUESTS / 5, gate.policy),
    [`decide${suffix}`]: (tally) => decisions(gate, tally, REQUESTS, agents),
    [`status${suffix}`]: (tally) => statuses(gate, tally, REQUESTS, gate.dids),
    agents,
  };
}

async function measure(rows) {
  const results = Object.fromEntries(Object.keys(rows).map((name) => [name, []]));
  for (let round = -WARM_UP_ROUNDS; round < Number(options.rounds); round++) {
    for (const name of round % 2 ? Object.keys(rows) : Object.keys(rows).reverse()) {
      const tally = newTally();
      await rows[name](tally);
      if (round >= 0) results[name].push(tally);
    }
  }
  return results;
}

const quantile = (values, q) => values.toSorted((a, b) => a - b)[Math.floor(q * (values.length - 1) + 0.5)];
const cost = ({ cpu, latencies }) => cpu / latencies.length;

const rate = ({ elapsed, latencies }) => (1000 * latencies.length) / elapsed;

function printTable(heading, rows) {
  const alignment = heading.map((_, i) => (i === 0 ? "---" : "--:"));
  console.log(`\n${[heading, alignment, ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n")}`);
}

function report(results) {
  const against = (name, base, measure = cost) => {
    const ratios = results[name].map((tally, round) => measure(tally) / measure(results[base][round]));
    return `${quantile(ratios, 0.5).toFixed(2)} (${quantile(ratios, 0).toFixed(2)}–${quantile(ratios, 1).toFixed(2)})`;
  };
  const cellsOf = ([name, rounds]) => {
    const median = (measure) => quantile(rounds.map(measure), 0.5).toFixed(0);
    const latencies = rounds.flatMap((tally) => tally.latencies);
    return [
      name,
      median(cost),
      against(name, "floor"),
      median(rate),
      ...[0.5, 0.99].map((q) => quantile(latencies, q).toFixed(1)),
    ];
  };
  const measured = (pair) => pair.every((name) => name in results);
  console.log(
    `${cpus().length} × ${cpus()[0].model}, Node ${process.versions.node}, ${CONNECTIONS} connections, ${options.rounds} rounds`,
  );
  printTable(
    ["Work", "CPU µs a request", "× floor", "Requests a second", "p50 ms", "p99 ms"],
    Object.entries(results).map(cellsOf),
  );
  printTable(
    ["Work", "× CPU", "× requests a second"],
    COMPARED.filter(measured).map(([name, base]) => [
      `${name}, against ${base}`,
      against(name, base),
      against(name, base, rate),
    ]),
  );
}

async function reportAudit(home) {
  const here = (path) => fileURLToPath(new URL(path, import.meta.url));
  const started = performance.now();
  const child = fork(here("../../dist/cli/main.js"), ["audit", "--home", home], {
    execArgv: ["--import", here("speed/peak.mjs")],
  });
  await once(child, "exit");
  console.log(`The audit took ${((performance.now() - started) / 1000).toFixed(0)} s.`);
}

const database = options.postgres && (await scratchDatabase(options.postgres));
try {
  const policy = await scenarioPolicy();
  const at = (name) => join(scratch, name);
  const large =
    options.large && (await serveGate(options.keep ?? at("large"), policy, { size: Number(options.large) }));
  const small = await serveGate(at("small"), policy, { size: SMALL });
  const example = await serveGate(at("example"), examplePolicy());
  const floor = await started(Server.start("floor.mjs"));
  const usual = await started(Server.start("usual.mjs", at("usual.db")));
  const peers = {
    cerbos: options.cerbos && (await started(startCerbos(options.cerbos, at("cerbos")))),
    opa: options.opa && (await started(startOpa(options.opa, at("opa")))),
  };
  const onPostgres = () => serveGate(at("postgres"), policy, { database: database.url });
  const { agents, ...gateRows } = await rowsOf(small);
  const { agents: _, ...largeRows } = large ? await rowsOf(large, ", large") : {};
  const rows = Object.entries({
    floor: (tally) => decisions(floor, tally, REQUESTS, agents),
    ...gateRows,
    "guarded call": await guardedCalls(small, REQUESTS / 2),
    ...largeRows,
    ...(await authzenRows(await serveGate(at("one-rule"), ONE_RULE_POLICY), peers, REQUESTS)),
    ...(await historyRows(await serveGate(at("totals"), TOTALS_POLICY), Number(options.window ?? 0), REQUESTS)),
    ...(database && (await postgresRows([await onPostgres(), await onPostgres()], REQUESTS))),
    "ceremony with open questions": (tally) => ceremonies(example, tally, REQUESTS / 10, example.policy),
    "usual stack": (tally) => decisions(usual, tally, REQUESTS / 4, agents),
  });
  report(
    await measure(Object.fromEntries(rows.filter(([name]) => name === "floor" || new RegExp(options.only).test(name)))),
  );

  console.log();
  for (const [name, gate] of Object.entries({ small, ...(large && { large }), example })) {
    console.log(
      `The ${name} gate started in ${gate.startUp.toFixed(0)} ms, and peaked at ${(await gate.usage()).peakMegabytes.toFixed(0)} MB.`,
    );
  }
  const { all, beforeHandler } = await exchangesOfCall(small);
  console.log(`A guarded call makes ${all} exchanges with the gate, ${beforeHandler} before its handler.`);
  console.log(`A decision keeps ${(await diskPerDecision(at("disk"), policy, SMALL)).toFixed(0)} bytes of disk.`);
  if (!options.only) await reportAudit((large || small).home);
} finally {
  await Promise.all(servers.map((server) => server.stop()));
  await database?.drop();
  rmSync(scratch, { recursive: true, force: true });
}
