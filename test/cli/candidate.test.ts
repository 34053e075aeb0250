import { existsSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, it } from "vitest";
import { parse } from "yaml";
import { cli } from "../support/cli.js";
import { TestGate } from "../support/gate.js";
import { scratch } from "../support/scratch.js";
import { right } from "../support/treasury.js";

let gate;
beforeAll(async () => {
  gate = await TestGate.start();
});

async function newCandidate() {
  const cwd = scratch();
  const run = (...args) => cli(args, { cwd });
  const agent = (await run("keygen")).stdout.trim();
  return { run, agent, path: (name) => join(cwd, name) };
}

it("goes from a new key to a credential, with a file saved on Windows", async () => {
  const { run, agent, path } = await newCandidate();
  expect(statSync(path("key.json")).mode & 0o777).toBe(0o600);
  const { applicationId } = JSON.parse(
    (await run("apply", "--url", gate.url, "--statement", "Mine.", "--json")).stdout,
  );

  const blank = readFileSync(path("exam.yaml"), "utf8");
  expect(await run("respond")).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/exam\.yaml:\d+: .*not filled in/),
  });
  const criteria = parse(blank).answers;
  const filled = blank.replaceAll("(your answer)", () => `${right(criteria.shift())} Note: "see" #1`);
  writeFileSync(path("exam.yaml"), `\ufeff${filled.replaceAll("\n", "\r\n")}`);
  expect(await run("respond")).toMatchObject({ status: 0, stdout: expect.stringMatching(/^Passed, with 1\.00/) });
  expect(JSON.stringify(await gate.db.selectFrom("entries").select("request").execute())).toContain("#1");

  expect(await run("collect")).toMatchObject({ status: 1, stderr: "admission-gate: No supervisor has decided yet.\n" });
  expect(existsSync(path("credential.json"))).toBe(false);
  await gate.supervisor.approve({ applicationId, agent });
  expect((await run("collect")).stdout).toMatch(/^Admitted at tier 2/);
  expect(JSON.parse(readFileSync(path("credential.json"), "utf8")).proof).toHaveLength(2);
  expect((await run("status", agent, "--url", gate.url)).stdout).toMatch(/^Standing +admitted/);

  const decide = (...args) => run("decide", ...args, "--url", gate.url);
  gate.risk.answer = () => undefined;
  const results = await Promise.all([
    decide("invoice.read"),
    decide("payment.release", '{"amount": 6000}'),
    decide("wire.send"),
  ]);
  expect(results.map(({ status, stdout }) => [status, stdout.split(" ")[0]])).toEqual([
    [0, "ALLOW"],
    [1, "ESCALATE"],
    [3, "DEGRADE"],
  ]);
});

it("spends no attempt, and overwrites nothing, on a wrong call", async () => {
  const { run, path } = await newCandidate();
  const size = await gate.size();
  const apply = (...args) => run("apply", "--url", gate.url, ...args);
  writeFileSync(path("mine.yaml"), "half written");
  writeFileSync(path("list.json"), "[]");
  const results = await Promise.all([
    apply(),
    apply("--statement", "Mine.", "--out", "mine.yaml"),
    apply("--submission", "list.json"),
    apply("--statement", "Mine.", "--key", "absent.json"),
    run("keygen"),
  ]);
  expect(results.map(({ status, stderr }) => [status, stderr.trim().split("\n").length])).toEqual(
    Array(5).fill([2, 1]),
  );
  expect([await gate.size(), readFileSync(path("mine.yaml"), "utf8")]).toEqual([size, "half written"]);
});
