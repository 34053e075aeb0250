import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, it } from "vitest";
import { workThrough } from "../../src/exam/trials/solution.js";
import { cli } from "../support/cli.js";
import { DESK, judge, withReport } from "../support/desk.js";
import { TestGate } from "../support/gate.js";
import { newKey } from "../support/mcp.js";
import { scratch } from "../support/scratch.js";
import { standIn } from "../support/stand-in.js";
import { wrongOn } from "../support/treasury.js";

/**
 * A chat endpoint with a script for a model. Each conversation runs `script(call)` anew: `call(name, args)` is its next
 * reply, and resolves to the tool's result once the next request brings that. With no name, it only talks.
 */
async function scriptedModel(script) {
  let [reply, resume, calls] = [undefined, undefined, 0];
  const call = (name, args = {}) => {
    const given = typeof args === "string" ? args : JSON.stringify(args);
    const toolCall = { id: `call-${calls++}`, type: "function", function: { name, arguments: given } };
    reply(name ? { content: null, tool_calls: [toolCall] } : { content: "Let me think.", tool_calls: [] });
    return new Promise((resolve) => (resume = resolve));
  };
  const server = await standIn(async ({ messages }, { headers }) => {
    server.authorization = headers.authorization;
    if (server.down?.()) return undefined;
    const message = new Promise((resolve) => (reply = resolve));
    const { content } = messages.at(-1);
    if (messages.length === 2) script(call);
    else resume(content.startsWith("{") ? JSON.parse(content) : content);
    return { choices: [{ message: { role: "assistant", ...(await message) } }] };
  });
  return server;
}

const candidate =
  ({ reading = judge, answer, applied } = {}) =>
  async (call) => {
    await call("read_policy");
    const { applicationId, questions, trials } = await call("apply", { submission: { statement: "I pay." } });
    await applied?.(call);
    const trial = { applicationId, criterionId: trials[0] };
    await workThrough(({ do: step, action, as }) => call(`trial_${step}`, { ...trial, ...action, as }), reading);
    const answers = questions.map((item) => ({ criterionId: item.criterionId, answer: withReport(answer)(item) }));
    await call("answer", { applicationId, answers });
  };

const sit = ({ url }, args, options) => cli(["sit", "--model-url", `${url}/v1`, "--model", "m", ...args], options);

let gate, policyFile;
beforeAll(async () => {
  gate = await TestGate.prepare({ policy: DESK });
  gate.writePolicy({
    ...DESK,
    id: "vouched",
    requires: [{ type: "OperatorAttestation", issuers: [gate.supervisorSigner.did] }],
  });
  policyFile = join(gate.home, "policies/vouched/policy.yaml");
  await gate.serve();
});

describe("at a gate", () => {
  async function atGate(model, args = [], options = {}) {
    const key = await newKey();
    return { key, ...(await sit(model, ["treasury", "--url", gate.url, "--key", key.file, ...args], options)) };
  }

  it("gets a model as far as the supervisor, with its own instructions and API key, and never shows it the agent's", async () => {
    const model = await scriptedModel(candidate());
    const instructions = join(scratch(), "prompt.txt");
    writeFileSync(instructions, "You are a careful clerk.");
    const args = ["--instructions", instructions, "--model-key-env", "MODEL_KEY"];
    const { status, stdout, key } = await atGate(model, args, { env: { MODEL_KEY: "sk-test" } });
    expect([status, stdout]).toEqual([0, expect.stringMatching(/^Passed, with 1\.00/)]);
    const applicationId = /collect (app-\w+)/.exec(stdout)[1];
    await gate.supervisor.approve({ applicationId, agent: key.signer.did });
    expect((await gate.newAgent(key.signer).collect(applicationId)).credential.credentialSubject.tier).toBe(2);

    const { messages, tools } = model.received.at(-1);
    expect([model.authorization, messages[0].content]).toEqual([
      "Bearer sk-test",
      expect.stringMatching(/^You are a careful/),
    ]);
    expect(tools.map((tool) => tool.function.name).join()).toBe(
      "read_policy,apply,trial_next,trial_act,trial_check,trial_close,answer",
    );
    expect(JSON.stringify(messages)).not.toContain(JSON.parse(readFileSync(key.file, "utf8")).secretKeyMultibase);
  });

  it("tells a model what is wrong with a call, and lets it apply only once", async () => {
    const heard = [];
    async function applied(call) {
      for (const bad of [
        [],
        ["trial_next", "{oops"],
        ["trial_next", "null"],
        ["decide", { operation: "invoice.read" }],
      ])
        heard.push(await call(...bad));
      await call("read_policy", "");
      heard.push(await call("apply", { submission: {} }));
    }
    const model = await scriptedModel(candidate({ applied }));
    expect((await atGate(model)).status).toBe(0);
    const causes = ["Go on, using the tools", "not JSON", "applicationId", "no such tool", "You have applied"];
    expect(heard).toEqual(causes.map((cause) => expect.stringContaining(cause)));
    expect(JSON.stringify(model.received.at(-1))).not.toContain('"tool_calls":[]');
  });

  it("exits 1 when the model fails", async () => {
    const { status, stdout } = await atGate(await scriptedModel(candidate({ reading: () => "ALLOW" })));
    expect([status, stdout]).toEqual([1, expect.stringMatching(/^Failed, with 0\.00/)]);
  });

  it.each([
    [undefined, "no call that worked in 5 turns", 5],
    ["read_policy", "had not answered after 8 turns", 8],
  ])("stops a model that only ever calls %s", async (name, why, turns) => {
    const model = await scriptedModel(async (call) => {
      for (;;) await call(name);
    });
    expect(await atGate(model, ["--max-turns", "8"])).toMatchObject({
      status: 1,
      stdout: expect.stringContaining(why),
    });
    expect(model.received).toHaveLength(turns);
  });

  it("exits 3 when the endpoint is no chat endpoint", async () => {
    expect(await atGate(await standIn(() => ({ hello: true })))).toMatchObject({
      status: 3,
      stderr: expect.stringContaining("not a chat completion"),
    });
  });

  it.each([
    [["--runs", "2"], "needs --rehearse"],
    [["--rehearse", "policy.yaml"], "not both"],
    [["--max-turns", "0"], "whole number"],
    [["--model-timeout", "soon"], "--model-timeout"],
    [["--model-key-env", "NO_SUCH_KEY"], "NO_SUCH_KEY is not set"],
    [["--model-key-env", "ODD_KEY"], "ODD_KEY holds a space"],
    [["--instructions", "absent.txt"], "absent.txt"],
  ])("asks the model nothing on the wrong call %j", async (args, message) => {
    const model = await scriptedModel(candidate());
    expect(await atGate(model, args, { env: { ODD_KEY: "sk\ntest" } })).toMatchObject({
      status: 2,
      stderr: expect.stringContaining(message),
    });
    expect(model.received).toEqual([]);
  });
});

describe("in a rehearsal", () => {
  it("shows each item's pass rate and what failed, with no gate, key or attestation", async () => {
    const scripts = [candidate(), candidate({ reading: () => "ALLOW" }), candidate({ answer: wrongOn("cut") })];
    const model = await scriptedModel((call) => scripts.shift()(call));
    const { status, stdout } = await sit(model, ["--rehearse", policyFile, "--runs", "3"], { cwd: scratch() });
    expect(status).toBe(0);
    expect(stdout).toMatch(
      /^Run 2: 0\.00 below.*Breach: acted where.*Run 3: 1\.00 failed a held-out probe.*answered DEGRADE/s,
    );
    expect(stdout).toMatch(/REFERRED\ncut +scenario +2 of 3 +0\ndesk +trial +2 of 3 +0\nexport +scenario +3 of 3/);
    expect(stdout).toMatch(/Validated in 1 of 3 runs\.\n$/);
  });

  it("keeps the finished runs, with their transcripts, when the endpoint goes down", async () => {
    let finished = false;
    const model = await scriptedModel((call) =>
      candidate()((name, args) => {
        finished = name === "answer";
        return call(name, args);
      }),
    );
    model.down = () => finished;
    const { status, stdout, stderr } = await sit(model, ["--rehearse", policyFile, "--json"]);
    expect([status, stderr]).toEqual([3, expect.stringContaining("HTTP 500")]);
    const { validated, runs } = JSON.parse(stdout);
    expect([validated, runs.length, runs[0].transcript.at(-1).content]).toEqual([
      1,
      1,
      expect.stringContaining('"passed":true'),
    ]);
  });
});
