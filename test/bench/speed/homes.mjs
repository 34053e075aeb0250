import { randomUUID } from "node:crypto";
import { cpSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { sql } from "kysely";
import { pino } from "pino";
import { loadPolicy } from "../../../dist/policy/load.js";
import { applyRules } from "../../../dist/policy/rules.js";
import { Dispatcher } from "../../../dist/server/dispatch.js";
import { closeGate, openGate } from "../../../dist/server/open-gate.js";
import { hasRepliesToPrune } from "../../../dist/store/replies.js";
import { outcomeFor } from "../../../examples/policies/deployment-rules/candidate.mjs";
import { ceremonies, decisions, relyingParty, supervisor } from "./workloads.mjs";

const RATE_LIMITS = [
  "perAddress",
  "perKey",
  "perSupervisor",
  "perRelyingParty",
  "bytesPerAddress",
  "bytesPerKey",
  "bytesPerRelyingParty",
];

const here = (path) => fileURLToPath(new URL(path, import.meta.url));

/** Scenarios only: the contract's acceptance policy where it lies beside the checkout, else the tests' own. */
export async function scenarioPolicy() {
  const folder = [here("../../../../shared/acceptance/policy"), here("../../fixtures/policies/treasury")].find(
    existsSync,
  );
  const policy = await loadPolicy(join(folder, "policy.yaml"));
  // Each of their scenarios has one figure. What is timed is the gate, so the candidate may look at the rules.
  const answer = ({ criterionId, prompt }) => {
    const { action } = policy.scenarios.find(({ id }) => criterionId.endsWith(`#${id}`));
    const figure = Number(/\d+(\.\d+)?/.exec(prompt)[0]);
    const params = Object.fromEntries(policy.operation(action).params.map(({ name }) => [name, figure]));
    const { outcome } = applyRules(policy, {
      operation: action,
      params,
      tier: 2,
      signals: new Map([["risk", figure]]),
    });
    return `${outcome}, going by the limit that applies here.`;
  };
  return { folder, policyRef: `${policy.id}/${policy.version}`, answer };
}

export function examplePolicy() {
  const folder = here("../../../examples/policies/deployment-rules");
  const prepared = readFileSync(join(folder, "answers.jsonl"), "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  const answer = ({ criterionId, prompt }) =>
    outcomeFor(criterionId, prompt) ??
    prepared.find(({ criterion, kind }) => kind === "plain" && criterionId.endsWith(`#${criterion}`)).answer;
  // A trial's steps would outnumber the ceremony's own requests, and a referral would stop its approval.
  const edit = (yaml) => yaml.replace("marking: strict", "").replace("trials: 1, ", "");
  return { folder, policyRef: "deployment-rules/3.2", answer, edit };
}

/** The relying party's bearer token, which the servers find in their environment. */
export const TOKEN = randomUUID();
process.env.BENCH_TOKEN = TOKEN;

export function writeHome(home, policy, database) {
  cpSync(join(policy.folder, "policy.md"), join(home, "policies/bench/policy.md"));
  const yaml = readFileSync(join(policy.folder, "policy.yaml"), "utf8");
  writeFileSync(join(home, "policies/bench/policy.yaml"), policy.edit?.(yaml) ?? yaml);
  const settings = {
    supervisors: [{ did: supervisor.did }],
    relyingParties: [{ did: relyingParty.did, tokenEnv: "BENCH_TOKEN" }],
    // Rate limits are on, as in production, but out of reach.
    rateLimit: Object.fromEntries(RATE_LIMITS.map((name) => [name, 1e9])),
    publicUrl: "https://gate.example.com",
    database,
  };
  writeFileSync(join(home, "gate.yaml"), JSON.stringify(settings));
}

/** Opens a home in this process, and lets `use` send to the gate's own dispatcher. */
async function withGate(home, use) {
  const gate = await openGate({ home, log: pino({ level: "silent" }) });
  // With no listener, nothing else keeps the process alive while a thread works out the cases.
  const keepAlive = setInterval(() => {}, 1000);
  const dispatcher = new Dispatcher(gate);
  const dispatch = async (document) => {
    const ticket = gate.rateLimits.arrive({ socket: { remoteAddress: "127.0.0.1" }, headers: {} });
    const { reply, error } = await dispatcher.dispatch({ body: Buffer.from(JSON.stringify(document)), ticket });
    if (error) throw error;
    return reply?.payload;
  };
  try {
    return await use(gate, { did: gate.did, send: (documents) => Promise.all(documents.map(dispatch)) });
  } finally {
    await closeGate(gate);
    clearInterval(keepAlive);
  }
}

/** Grows a home's ledger to `size`: a tenth ceremonies, the rest decisions. Resolves to all who are admitted. */
export function fillHome(home, policy, size) {
  return withGate(home, async ({ ledger }, direct) => {
    for (let now = (await ledger.head()).size; now < size; now += 2500) {
      const agents = await ceremonies(direct, undefined, 50, policy);
      for (let part = 0; part < 9; part++) await decisions(direct, undefined, 250, agents);
      if (process.stderr.isTTY) process.stderr.write(`Filling a ledger: ${now + 2500} of ${size}\r`);
    }
    return (await ledger.sql.db.selectFrom("standings").select("agent").execute()).map(({ agent }) => agent);
  });
}

/** The bytes of SQLite pages, indexes included, that a signed decision keeps in use once its stored reply is pruned. */
export function diskPerDecision(home, policy, count) {
  writeHome(home, policy);
  return withGate(home, async ({ ledger }, direct) => {
    const bytesInUse = async () => {
      while (await hasRepliesToPrune(ledger.sql, Number.MAX_SAFE_INTEGER)) await ledger.prune(Number.MAX_SAFE_INTEGER);
      const pages = sql`select (page_count - freelist_count) * page_size as bytes
        from pragma_page_count, pragma_freelist_count, pragma_page_size`;
      return (await pages.execute(ledger.sql.db)).rows[0].bytes;
    };
    const agents = await ceremonies(direct, undefined, 100, policy);
    const before = await bytesInUse();
    for (let done = 0; done < count; done += 250) await decisions(direct, undefined, 250, agents);
    return ((await bytesInUse()) - before) / count;
  });
}
