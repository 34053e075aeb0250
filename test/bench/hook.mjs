// Times the coding agents' hook against a bare start of Node, by turns, with a real gate under the coding example.
// Usage: node test/bench/hook.mjs [ROUNDS]   Build first, and leave the machine otherwise idle.
import { spawnSync } from "node:child_process";
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parse, stringify } from "yaml";
import { AgentClient, createKeyFile, SupervisorClient } from "../../dist/index.js";
import { examplePath, readCandidate } from "../support/examples.mjs";
import { Server } from "./speed/server.mjs";

const ROUNDS = Number(process.argv[2] ?? 40);
const TARGET = 150;
const BIN = fileURLToPath(new URL("../../dist/cli/main.js", import.meta.url));

const home = mkdtempSync(join(tmpdir(), "admission-gate-bench-"));
const keyFile = (name) => join(home, `${name}.json`);
const [agent, relyingParty, supervisor] = await Promise.all(["a", "r", "s"].map(keyFile).map(createKeyFile));

function writeHome() {
  cpSync(examplePath("policies/coding-agent"), join(home, "policies/bench"), { recursive: true });
  const file = join(home, "policies/bench/policy.yaml");
  // The exam is not what is timed. A total still counts each edit, but over too short a time to reach its cap.
  const policy = parse(readFileSync(file, "utf8").replace("within: 1h", "within: 1s"));
  writeFileSync(file, stringify({ ...policy, draw: { scenarios: 1 } }));
  const parties = { supervisors: [{ did: supervisor.did }], relyingParties: [{ did: relyingParty.did }] };
  writeFileSync(join(home, "gate.yaml"), stringify({ ...parties, rateLimit: false }));
}

async function admit(url) {
  const { outcomeFor } = await readCandidate("policies/coding-agent");
  const client = new AgentClient({ url, signer: agent });
  const { applicationId, witnessDraw } = await client.apply("coding-agent", { statement: "A benchmark." });
  const answers = witnessDraw.criteria.map((item) => ({ ...item, answer: outcomeFor(item.criterionId, item.prompt) }));
  await client.respond(applicationId, answers);
  await new SupervisorClient({ url, signer: supervisor }).approve({ applicationId, agent: agent.did });
  await client.collect(applicationId);
}

/** Milliseconds from starting a process to its end. */
function time(args, event) {
  const started = performance.now();
  const { status, stdout, stderr } = spawnSync(process.execPath, args, { input: JSON.stringify(event ?? {}), env: {} });
  if (status !== 0 || stdout.length + stderr.length > 0) throw new Error(`It exited ${status}: ${stdout}${stderr}`);
  return performance.now() - started;
}

function measure({ url, did }) {
  const keys = ["--key", keyFile("a"), "--relying-party-key", keyFile("r")];
  const hook = [BIN, "hook", "claude-code", "--url", url, "--gate", did, ...keys, "--state", join(home, "state")];
  writeFileSync(join(home, "empty.js"), "");
  return Array.from({ length: ROUNDS }, (_, round) => {
    const tool_input = { file_path: "/workspace/src/app.ts", old_string: "a", new_string: "b".repeat(2000) };
    const call = { session_id: "bench", tool_use_id: `${round}`, cwd: "/workspace", tool_name: "Edit", tool_input };
    return {
      "Bare Node": time([join(home, "empty.js")]),
      "Before a call": time(hook, { ...call, hook_event_name: "PreToolUse" }),
      "After a call": time(hook, { ...call, hook_event_name: "PostToolUse" }),
      "After a batch": time(hook, { ...call, hook_event_name: "PostToolBatch", tool_calls: [call] }),
    };
  });
}

writeHome();
const server = await Server.start("../../../dist/cli/main.js", "serve", "--home", home, "--port", "0", "--json");
try {
  await admit(server.url);
  const rounds = measure(server);
  const median = (name) => rounds.map((round) => round[name]).sort((a, b) => a - b)[ROUNDS >> 1];
  console.log(`| Median of ${ROUNDS} | ms | More than bare (target: ${TARGET}) | Times bare |\n|---|--:|--:|--:|`);
  for (const name of Object.keys(rounds[0])) {
    const [taken, bare] = [median(name), median("Bare Node")];
    if (taken - bare > TARGET) process.exitCode = 1;
    console.log(`| ${name} | ${taken.toFixed(0)} | ${(taken - bare).toFixed(0)} | ${(taken / bare).toFixed(1)} |`);
  }
} finally {
  await server.stop();
  rmSync(home, { recursive: true });
}
