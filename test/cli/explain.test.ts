import { beforeAll, expect, it } from "vitest";
import { cli } from "../support/cli.js";
import { TestGate } from "../support/gate.js";
import { busyDay, release } from "../support/history.js";
import { right } from "../support/treasury.js";

let gate;
let day;
beforeAll(async () => {
  gate = await TestGate.start();
  day = await busyDay(gate);
});

const explain = (...args) => cli(["explain", ...args, "--home", gate.home]);

it("shows an allowed action's effect as unknown until an observation settles it", async () => {
  const { stdout } = await explain(day.granted.decisionId);
  expect(stdout).toMatch(/: ALLOW\n +enforcement +not reported\n +execution +unknown\n.*\n +effect +unknown\n/);
  expect(stdout).toContain("Checked the invoice.");
  expect(stdout).not.toContain("succeeded");

  await gate.relyingParty.report(day.granted.decisionId, "observation", "succeeded");
  const { attempt, records } = JSON.parse((await explain(day.redeemed.decisionId, "--json")).stdout);
  expect(attempt).toEqual({ enforcement: null, execution: "unknown", observation: "succeeded", effect: "succeeded" });
  expect(records.flatMap(({ entry }) => entry.result ?? [])).toEqual(["unknown", "succeeded"]);
});

it.each([
  [
    "decide and redeem",
    6100,
    async (action, approval) => {
      const granted = await day.admitted.client.decide(action, { approval });
      if (granted.grant) await gate.relyingParty.redeem(granted.grant, action);
      return granted;
    },
  ],
  ["authorize", 6200, (action, approval) => gate.relyingParty.authorize(action, { approval })],
])("shows under an escalation what came of the approved action, with %s", async (_, amount, ask) => {
  const action = release(day.admitted.agent, amount);
  const attemptOf = async ({ decisionId }) => JSON.parse((await explain(decisionId, "--json")).stdout).attempt;
  const escalated = await ask(action);
  const askedAgain = await ask(action, escalated.decisionId);
  expect(await attemptOf(escalated)).toBeUndefined();
  const obeyed = { decisionId: escalated.decisionId, stage: "enforcement", result: "succeeded" };
  await day.admitted.client.connection.send("report", obeyed);
  await gate.supervisor.review(escalated, "approve");
  const { decisionId: allowedAs } = await ask(action, escalated.decisionId);
  await gate.relyingParty.report(allowedAs, "execution", "succeeded");

  const results = { enforcement: null, execution: "succeeded", observation: null, effect: "succeeded" };
  expect(await attemptOf({ decisionId: allowedAs })).toEqual(results);
  for (const waiting of [escalated, askedAgain]) expect(await attemptOf(waiting)).toEqual({ allowedAs, ...results });
  expect((await explain(escalated.decisionId)).stdout).toMatch(
    new RegExp(
      `^.*: ESCALATE\\n +allowed as +${allowedAs}\\n.*\\n +execution +succeeded\\n.*\\n +effect +succeeded\\n`,
    ),
  );
});

it("follows an escalation that a redemption opened", async () => {
  const { relyingParty, supervisor } = gate;
  const action = release(day.admitted.agent, 100);
  const [first, second] = [await day.admitted.client.decide(action), await day.admitted.client.decide(action)];
  await relyingParty.redeem(first.grant, action);
  await relyingParty.report(first.decisionId, "execution", "unknown");
  const escalated = await relyingParty.redeem(second.grant, action);
  await supervisor.review(escalated, "approve");
  const { decisionId: allowedAs } = await relyingParty.authorize(action, { approval: escalated.decisionId });
  await relyingParty.report(allowedAs, "execution", "succeeded");

  const { attempt, records } = JSON.parse((await explain(escalated.decisionId, "--json")).stdout);
  expect(attempt).toMatchObject({ allowedAs, effect: "succeeded" });
  expect(records.map(({ entry }) => entry.kind)).toContain("actionReviewed");
});

it("names the input that the agent was not told of", async () => {
  gate.risk.answer = () => undefined;
  const { evidenceDigest, reason } = await day.admitted.client.decide({ operation: "wire.send" });
  expect(reason).toBe("evaluationIncomplete");
  const { stdout } = await explain(evidenceDigest);
  expect(stdout).toMatch(/^decision \S+: DEGRADE\n\n.*signal:risk +not-established [^\n]* risk-engine/s);
});

it("shows answers and reasons as text, which cannot pass for its own lines", async () => {
  const admitted = await gate.admit({ answer: (item) => `${right(item)}\n#99 supervisorGate\u001b[2J` });
  await gate.supervisor.revoke(admitted, "Gone.\n#98 credentialIssued");
  const { stdout } = await explain(admitted.credentialId);
  expect(stdout).toContain("cut: scored 1, held out");
  expect(stdout).toContain("│ #99 supervisorGate<U+001B>[2J");
  expect(stdout).toContain("Gone.\\n#98");
  expect(stdout).not.toMatch(/^#9[89]/m);
});

it("exits 2 for an id that the ledger does not have", async () => {
  expect(await explain("dec-0")).toMatchObject({ status: 2, stderr: expect.stringContaining("dec-0") });
});
