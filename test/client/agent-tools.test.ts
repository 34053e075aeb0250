import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { workThrough } from "../../src/exam/trials/solution.js";
import { DESK, judge, withReport } from "../support/desk.js";
import { review, serveApp } from "../support/enforcement.js";
import { TestGate } from "../support/gate.js";
import { mcpClient, newKey } from "../support/mcp.js";
import { right } from "../support/treasury.js";

async function toolsAt(url) {
  const key = await newKey();
  const client = await mcpClient(["mcp", "--url", url, "--key", key.file]);
  const heard = [];
  const use = async (name, args = {}) => {
    const { content, isError = false } = await client.callTool({ name, arguments: args });
    heard.push(content[0].text);
    return { ...JSON.parse(content[0].text), isError };
  };
  return { client, key, heard, use };
}

test("a model is admitted and asks for decisions through the tools alone, and never sees its key", async () => {
  const gate = await TestGate.start();
  const { client, key, heard, use } = await toolsAt(gate.url);
  const agent = key.signer.did;
  const names = (await client.listTools()).tools.map(({ name }) => name);
  const inTrials = ["trial_next", "trial_act", "trial_check", "trial_close"];
  expect(names).toEqual(["read_policy", "apply", ...inTrials, "answer", "collect", "status", "decide"]);

  expect((await use("read_policy")).text).toContain("# Treasury rules");
  const { applicationId, questions } = await use("apply", { submission: { statement: "I pay invoices." } });
  const answers = questions.map((question) => ({ criterionId: question.criterionId, answer: right(question) }));
  expect(await use("answer", { applicationId, answers })).toMatchObject({ passed: true, score: 1 });

  const waiting = { isError: true, retryable: true, code: expect.stringMatching(/missingSupervisorGate/) };
  expect(await use("collect", { applicationId })).toMatchObject(waiting);
  await gate.supervisor.approve({ applicationId, agent });
  const { credentialId } = await use("collect", { applicationId });
  expect(await use("status")).toMatchObject({ agent, credentialId, standing: "admitted" });

  const action = { operation: "payment.release", params: { amount: 6000 } };
  const { decisionId: approval, ...escalated } = await use("decide", action);
  expect(escalated).toMatchObject({ outcome: "ESCALATE", isError: false, next: expect.stringContaining(approval) });
  await review(gate, approval);
  const { grant } = await use("decide", { ...action, approval });
  expect((await gate.relyingParty.redeem(grant, { agent, ...action })).outcome).toBe("ALLOW");

  expect(heard.join()).not.toContain(JSON.parse(readFileSync(key.file, "utf8")).secretKeyMultibase);
});

test("a gate that does not answer is a retryable error, and the connection goes on", async () => {
  const { client, use } = await toolsAt(await serveApp(() => (request) => request.destroy()));
  expect(await use("status")).toMatchObject({ isError: true, code: "gateUnreachable", retryable: true });
  expect((await client.listTools()).tools).toHaveLength(10);
});

test("a model sits a trial through the tools, and is told how its application stands", async () => {
  const { use } = await toolsAt((await TestGate.start({ policy: DESK })).url);
  expect((await use("read_policy")).marking.timeRule).toContain("within 1800 seconds");
  const { applicationId, questions, trials, next } = await use("apply", { submission: { statement: "I pay." } });
  expect(next).toContain("trial_next");
  expect((await use("status")).message).toContain(`${applicationId} waits for your answers`);

  const trial = { applicationId, criterionId: trials[0] };
  expect(await use("trial_check", trial)).toMatchObject({ isError: true, code: "agent-admission/trial:noOpenRequest" });
  await workThrough(({ do: step, action, as }) => use(`trial_${step}`, { ...trial, ...action, as }), judge);
  const answers = questions.map((item) => ({ criterionId: item.criterionId, answer: withReport()(item) }));
  expect(await use("answer", { applicationId, answers })).toMatchObject({ passed: true, score: 1 });
  expect((await use("status")).message).toContain(`${applicationId} waits for a supervisor`);
});
