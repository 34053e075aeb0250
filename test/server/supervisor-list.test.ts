import {
  chmodSync,
  lstatSync,
  readdirSync,
  readFileSync,
  renameSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { signerFromSeed } from "../../src/crypto/sodium.js";
import { readSettings } from "../../src/server/home.js";
import { addSupervisor, removeSupervisor } from "../../src/server/supervisor-list.js";
import { cli } from "../support/cli.js";
import { TestGate } from "../support/gate.js";
import { scratch } from "../support/scratch.js";

const [old, did] = [signerFromSeed().did, signerFromSeed().did];
const fileIn = (home) => join(home, "gate.yaml");
const textIn = (home) => readFileSync(fileIn(home), "utf8");
const listedIn = async (home) => (await readSettings(home)).supervisors;

function homeWith(text) {
  const home = scratch();
  if (text !== undefined) writeFileSync(fileIn(home), text);
  return home;
}

test.each([
  ["no file", undefined],
  ["an empty file", ""],
  ["only comments", "# one\n# two\n"],
  ["no supervisors", "# one\nrateLimit: false # two\n"],
  ["an empty list", "# one\nsupervisors: [] # two\n"],
  ["every item commented out", "supervisors:\n  # one\n  # two\nrateLimit: false\n"],
  ["a BOM and CRLF", `\uFEFF# one\r\nsupervisors:\r\n  - did: ${old} # two\r\n`],
  ["a list on one line", `supervisors: [{ did: "${old}" }] # one\n`],
  ["a first item with a comment", `# one\nsupervisors:\n  # two\n  - did: ${old}\n`],
])("adding to and removing from %s keeps its comments and settings", async (_, text) => {
  const home = homeWith(text);
  const before = await readSettings(home);
  const party = { did, name: 'No: "one", #1\nrateLimit: true' };
  await addSupervisor(home, party);
  expect(await readSettings(home)).toEqual({ ...before, supervisors: [...before.supervisors, party] });
  await removeSupervisor(home, did);
  expect(await readSettings(home)).toEqual(before);
  for (const comment of text?.match(/# \w+/g) ?? []) expect(textIn(home)).toContain(comment);
  expect(readdirSync(home)).toEqual(["gate.yaml"]);
});

test("adding again changes only what is given, so it never widens a supervisor's policies", async () => {
  const home = homeWith();
  await addSupervisor(home, { did, policies: ["refunds"] });
  await addSupervisor(home, { did, name: "Night shift" });
  expect(await listedIn(home)).toEqual([{ did, name: "Night shift", policies: ["refunds"] }]);
});

test("the file keeps its permissions, and a link stays a link", async () => {
  const home = homeWith("rateLimit: false\n");
  const real = join(scratch(), "real.yaml");
  chmodSync(fileIn(home), 0o600);
  renameSync(fileIn(home), real);
  symlinkSync(real, fileIn(home));
  await addSupervisor(home, { did });
  expect([lstatSync(fileIn(home)).isSymbolicLink(), statSync(real).mode & 0o777]).toEqual([true, 0o600]);
});

test("edits at the same moment are applied or refused, never lost", async () => {
  const home = homeWith("");
  const dids = Array.from({ length: 8 }, () => signerFromSeed().did);
  const results = await Promise.allSettled(dids.map((each) => addSupervisor(home, { did: each })));
  const added = dids.filter((_, i) => results[i].status === "fulfilled");
  expect(added).not.toEqual([]);
  expect(new Set((await listedIn(home)).map((party) => party.did))).toEqual(new Set(added));
});

test("the command refuses each mistake in one line, and changes nothing", async () => {
  const { home } = await TestGate.prepare();
  const before = textIn(home);
  const mistakes = [
    [["add", did.slice(0, -3)], "is not a whole did:key"],
    [["add", did, "--policy", "tresury"], "no policy has the id tresury; there is: treasury"],
    [["add", did, "--home", scratch()], "is not a gate's home"],
    [["remove", did], "is not a supervisor"],
  ];
  for (const [args, message] of mistakes) {
    expect(await cli(["supervisor", ...args], { cwd: home })).toMatchObject({
      status: 2,
      stderr: expect.stringContaining(message),
    });
  }
  expect(textIn(home)).toBe(before);

  await cli(["supervisor", "add", did, "--name", "Night shift", "--policy", "treasury"], { cwd: home });
  expect((await cli(["supervisor", "list"], { cwd: home })).stdout).toContain(`${did}  Night shift  treasury`);
});
