// Installs the package outside the checkout, from a tarball and from a git URL, and uses it as a newcomer would.
// It is slow, since SQLite may have to be compiled, so `npm test` leaves it out.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath, pathToFileURL } from "node:url";

const checkout = fileURLToPath(new URL("../..", import.meta.url));
const { allowScripts, devDependencies } = JSON.parse(readFileSync(join(checkout, "package.json"), "utf8"));
const scratch = mkdtempSync(join(tmpdir(), "admission-gate-package-"));
const run = (cwd, command, ...args) =>
  execFileSync(command, args, { cwd, encoding: "utf8", stdio: ["ignore", "pipe", "inherit"] });

const PROGRAM = `
import { AgentClient, type Decision, createKeyFile } from "admission-gate";
import { guard } from "admission-gate/guard";
import { holdBeliefs } from "admission-gate/references";
import { verify } from "admission-gate/verify";

const agent = new AgentClient({ url: process.argv[2], signer: await createKeyFile("key.json") });
const decision: Decision = await agent.decide({ operation: "metrics.read" });
// @ts-expect-error: were the types missing, this would be allowed.
decision.outcome === "MAYBE";
console.log(decision.outcome, typeof guard, typeof holdBeliefs, typeof verify);
`;

/** On disk. SQLite's binding is given apart, since its size depends on whether it was downloaded or compiled. */
function sizeOf(project) {
  const megabytes = (folder) => Number.parseInt(run(project, "du", "-sk", folder), 10) / 1024;
  const [all, binding] = [megabytes("node_modules"), megabytes("node_modules/better-sqlite3/build")];
  return `${(all - binding).toFixed(0)} MB, and ${binding.toFixed(0)} MB for SQLite's binding`;
}

async function check(name, source) {
  const project = join(scratch, name);
  mkdirSync(project);
  writeFileSync(join(project, "package.json"), JSON.stringify({ private: true, type: "module", allowScripts }));
  run(project, "npm", "install", source);
  const size = sizeOf(project);
  run(project, "npm", "install", `@types/node@${devDependencies["@types/node"]}`);
  const bin = join(project, "node_modules/.bin/admission-gate");
  assert.match(run(project, bin, "demo"), /Sound: \d+ entries/);

  const gate = spawn(bin, ["start", "--home", "home", "--port", "0", "--json"], {
    cwd: project,
    stdio: ["ignore", "pipe", "ignore"],
  });
  try {
    const [line] = await once(createInterface(gate.stdout), "line", { signal: AbortSignal.timeout(60_000) });
    const { url } = JSON.parse(line);
    const [, script] = /<script[^>]* src="([^"]+)"/.exec(await (await fetch(`${url}/console/`)).text());
    assert.match((await fetch(new URL(script, `${url}/console/`))).headers.get("content-type"), /javascript/);

    writeFileSync(join(project, "program.ts"), PROGRAM);
    run(
      project,
      join(checkout, "node_modules/.bin/tsc"),
      "--strict",
      "--module",
      "nodenext",
      "--types",
      "node",
      "program.ts",
    );
    assert.equal(run(project, process.execPath, "program.js", url), "DENY function function function\n");
  } finally {
    gate.kill();
    await once(gate, "exit");
  }
  console.log(`ok    installed from ${name}: ${size}`);
}

try {
  const tarball = run(checkout, "npm", "pack", "--silent", "--pack-destination", scratch).trim().split("\n").at(-1);
  await check("a-tarball", join(scratch, tarball));
  await check(
    "a-git-url",
    `git+${pathToFileURL(checkout).href.replace(/\/$/, "")}#${run(checkout, "git", "rev-parse", "HEAD").trim()}`,
  );
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
