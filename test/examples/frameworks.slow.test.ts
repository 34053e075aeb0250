import { AIMessage } from "@langchain/core/messages";
import { fakeModel } from "@langchain/core/testing";
import { setTracingDisabled } from "@openai/agents";
import { assistantMessage, functionCall, modelResponder, ScriptedModel } from "@openai/agents/testing";
import { MockLanguageModelV3 } from "ai/test";
import { afterAll, beforeAll, beforeEach, describe, expect, test, vi } from "vitest";
import { expectReports, lastAttempt, review } from "../support/enforcement.js";
import { admitExpert, gateUnder } from "./example-gate.js";

/** Each library's own fake model. It calls the tool once, and then repeats what it was told. */
const MODELS = {
  "openai-agents": (args) =>
    new ScriptedModel([
      [functionCall("pay_invoice", args, { callId: "call-1" })],
      modelResponder(({ request }) => [assistantMessage(request.input.at(-1).output.text)]),
    ]),
  "vercel-ai": (args) =>
    new MockLanguageModelV3({
      async doGenerate({ prompt }) {
        const told = prompt.at(-1).content[0].output?.value;
        const call = { type: "tool-call", toolCallId: "call-1", toolName: "pay_invoice", input: JSON.stringify(args) };
        return {
          content: [told ? { type: "text", text: told } : call],
          finishReason: { unified: told ? "stop" : "tool-calls" },
          usage: { inputTokens: {}, outputTokens: {} },
          warnings: [],
        };
      },
    }),
  langchain: (args) =>
    fakeModel()
      .respondWithTools([{ name: "pay_invoice", args }])
      .respond((messages) => new AIMessage(messages.at(-1).text)),
};

let gate;

beforeAll(async () => {
  setTracingDisabled(true);
  for (const name of ["LANGSMITH_TRACING", "LANGCHAIN_TRACING"].flatMap((name) => [name, `${name}_V2`]))
    vi.stubEnv(name, undefined);
  gate = await (await gateUnder("payments-service/policy")).serve();
});
afterAll(() => vi.unstubAllEnvs());

describe.each(Object.keys(MODELS))("the example for %s", (name) => {
  let agent, pay, told;

  beforeEach(async () => {
    const { ask } = await import(`../../examples/frameworks/${name}.mjs`);
    const { client } = await admitExpert(gate);
    const options = { ...gate.connect(client.connection.signer), relyingParty: gate.relyingPartySigner, onError() {} };
    agent = client.did;
    pay = vi.fn(({ amount }) => `Paid ${amount}.`);
    told = (amount) => ask("Pay it.", { model: MODELS[name]({ invoice: "8274", amount }), pay, options });
  });

  test("runs an allowed call, and reports it", async () => {
    expect(await told(900)).toBe("Paid 900.");
    expect(pay.mock.calls.map(([input]) => input)).toEqual([{ invoice: "8274", amount: 900 }]);
    await expectReports(gate, await lastAttempt(gate, agent), { enforcement: "succeeded", execution: "succeeded" });
  });

  test("gives the model the rule's message for a denied call", async () => {
    expect(await told(16_000)).toContain("The gate denied this");
    for (const amount of [5000, 4999, 4998]) await told(amount);
    expect(await told(100)).toContain("over 15000 USD in 24 hours");
    expect(pay).toHaveBeenCalledTimes(3);
  });

  test("runs an escalated call once, after a supervisor approves the id that the model was given", async () => {
    const [decisionId] = /dec-[\w-]+/.exec(await told(6000));
    expect(pay).not.toHaveBeenCalled();
    await review(gate, decisionId);
    expect(await told(6000)).toBe("Paid 6000.");
    expect(await told(6000)).toContain("A supervisor must approve");
    expect(pay).toHaveBeenCalledOnce();
  });

  test("does not repeat a payment that threw", async () => {
    pay.mockRejectedValue(new Error("The bank timed out."));
    await told(900);
    expect(await told(900)).toContain("may have taken effect");
    expect(pay).toHaveBeenCalledOnce();
  });

  test("runs no tool with the gate down", async ({ onTestFinished }) => {
    await gate.stop();
    onTestFinished(() => gate.serve());
    expect(await told(900)).toContain("The gate gave no decision");
    expect(pay).not.toHaveBeenCalled();
  });
});
