import { beforeAll, expect, test } from "vitest";
import { backupDesk } from "../support/backups.js";
import { cli } from "../support/cli.js";

let desk;
const activity = (...args) => cli(["activity", "--url", desk.gate.url, "--key", desk.gate.supervisorKey, ...args]);

beforeAll(async () => {
  desk = await backupDesk();
  const { gate, act } = desk;
  await gate.execute(await act("backup.delete", '=HYPERLINK("x"),\n\u001b[2J', { days: 30 }), "failed");
  await act("@SUM(1)", " -1;+2", { note: "a;=1" });
  await Promise.all(Array.from({ length: 100 }, () => act("metrics.read")));
});

test("CSV holds every action, and no cell that a spreadsheet would run", async () => {
  const lines = (await activity("--csv", "--since", "7d")).stdout.split("\r\n");
  expect(lines).toHaveLength(104);
  expect(lines[0]).toMatch(/^time,agent,operation,target,parameters,outcome,result,/);
  expect(lines[101]).toContain(`,'@SUM(1),"' -1;'+2","{""note"":""a;'=1""}",ALLOW,granted,`);
  expect(lines[102]).toContain(`,backup.delete,"'=HYPERLINK(""x""),\n<U+001B>[2J","{""days"":30}",ALLOW,failed,`);
});

test("a table stops at a hundred rows, and says how to go on", async () => {
  const { stdout } = await activity(desk.janitor.agent);
  const rest = (await activity(/--after=\S+/.exec(stdout)[0])).stdout.trimEnd().split("\n");
  expect(rest).toHaveLength(3);
  expect(rest[2]).toMatch(/backup\.delete +"=HYPERLINK.*\\u001b\[2J" +\{"days":30\} +ALLOW +Failed/);
});

test("JSON is exact, and takes the filters", async () => {
  const { items } = JSON.parse((await activity("--json", "--operation", "@SUM(1)", "--outcome", "ALLOW")).stdout);
  expect(items).toMatchObject([{ agent: desk.janitor.agent, target: " -1;+2", params: { note: "a;=1" } }]);
  expect((await activity("--until", "2020-01-31")).stdout).toBe("No action matches.\n");
  expect((await activity(desk.gate.newAgent().did)).stdout).toBe("No action matches.\n");
});

test.each([[["janitor"]], [["--since", "2026-02-30"]], [["--csv", "--json"]]])("%j is a wrong call", async (args) => {
  expect((await activity(...args)).status).toBe(2);
});
