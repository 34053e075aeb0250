// Server CPU per request for the gate, the floor and the usual stack, interleaved in one run. docs/performance.md has the method.
import { fork } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { cpus, tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { historyRows, TOTALS_POLICY } from "./speed/history.mjs";
import { examplePolicy, fillHome, scenarioPolicy } from "./speed/homes.mjs";
import { CONNECTIONS, Server } from "./speed/server.mjs";
import { ceremonies, decisions, newTally, statuses } from "./speed/workloads.mjs";

const { values: options } = parseArgs({
  options: {
    rounds: { type: "string", default: "7" },
    /** Also measure a gate whose ledger has this many entries. */
    large: { type: "string" },
    /** Keep the large home in this folder, for the next run. */
    keep: { type: "string" },
    /** Also measure a decision whose running totals cover this many actions. */
    window: { type: "string" },
    /** Only the rows whose name matches. */
    only: { type: "string", default: "" },
  },
});
const [SMALL, REQUESTS, WARM_UP_ROUNDS] = [10_000, 2000, 2];
const BIN = "../../../dist/cli/main.js";
const scratch = mkdtempSync(join(tmpdir(), "admission-gate-bench-"));
const servers = [];

async function serve(script, ...args) {
  servers.push(await Server.start(script, ...args));
  return servers.at(-1);
}

async function serveGate(home, policy, size) {
  mkdirSync(home, { recursive: true });
  const dids = await fillHome(home, policy, size);
  const gate = await serve(BIN, "serve", "--home", home, "--port", "0", "--json");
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

function report(results) {
  const against = (name, base) => {
    const ratios = results[name].map((tally, round) => cost(tally) / cost(results[base][round]));
    return `${quantile(ratios, 0.5).toFixed(2)} (${quantile(ratios, 0).toFixed(2)}–${quantile(ratios, 1).toFixed(2)})`;
  };
  console.log(
    `${cpus().length} × ${cpus()[0].model}, Node ${process.versions.node}, ${CONNECTIONS} connections, ${options.rounds} rounds\n`,
  );
  console.log(
    "| Work | CPU µs a request | × floor | × small | Requests a second | p50 ms | p99 ms |\n|---|--:|--:|--:|--:|--:|--:|",
  );
  for (const [name, rounds] of Object.entries(results)) {
    const latencies = rounds.flatMap((tally) => tally.latencies);
    const rate = quantile(
      rounds.map((tally) => (1000 * tally.latencies.length) / tally.elapsed),
      0.5,
    );
    const scaling = name.endsWith(", large") ? against(name, name.split(",")[0]) : "";
    const cells = [name, quantile(rounds.map(cost), 0.5).toFixed(0), against(name, "floor"), scaling, rate.toFixed(0)];
    console.log(`| ${[...cells, ...[0.5, 0.99].map((q) => quantile(latencies, q).toFixed(1))].join(" | ")} |`);
  }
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

try {
  const policy = await scenarioPolicy();
  const large =
    options.large && (await serveGate(options.keep ?? join(scratch, "large"), policy, Number(options.large)));
  const small = await serveGate(join(scratch, "small"), policy, SMALL);
  const example = await serveGate(join(scratch, "example"), examplePolicy(), 0);
  const [floor, usual] = [await serve("floor.mjs"), await serve("usual.mjs", join(scratch, "usual.db"))];
  const { agents, ...gateRows } = await rowsOf(small);
  const { agents: _, ...largeRows } = large ? await rowsOf(large, ", large") : {};
  const totals = options.window && (await serveGate(join(scratch, "totals"), TOTALS_POLICY, 0));
  const rows = Object.entries({
    floor: (tally) => decisions(floor, tally, REQUESTS, agents),
    ...gateRows,
    ...largeRows,
    ...(totals && (await historyRows(totals, Number(options.window), REQUESTS / 2))),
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
  if (!options.only) await reportAudit((large || small).home);
} finally {
  await Promise.all(servers.map((server) => server.stop()));
  rmSync(scratch, { recursive: true, force: true });
}
