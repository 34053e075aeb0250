import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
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
  expect(names).toEqual(["read_policy", "apply", "answer", "collect", "status", "decide"]);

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
  expect((await client.listTools()).tools).toHaveLength(6);
});
