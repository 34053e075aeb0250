import { beforeAll, describe, expect, it } from "vitest";
import { replayApplication } from "../../src/admission/replay.js";
import { trialsIn } from "../../src/client/agent.js";
import { signerFromSeed } from "../../src/crypto/sodium.js";
import { HOUR } from "../../src/crypto/time.js";
import { verify } from "../../src/evidence/verify.js";
import { workThrough } from "../../src/exam/trials/solution.js";
import { NS } from "../../src/protocol/catalogue.js";
import { timelineOf } from "../../src/supervision/timeline.js";
import { expectSoundLedger } from "../support/back-office.js";
import { cli } from "../support/cli.js";
import { DESK, judge, sit, stepsOf, withReport } from "../support/desk.js";
import { refused, TestGate } from "../support/gate.js";

const code = (name) => `agent-admission/trial:${name}`;
const criterionId = "treasury/1.0#desk";
const [NEXT, STRAY] = [{ do: "next" }, { do: "act", action: { operation: "data.export", params: { rows: 1 } } }];

let gate;
beforeAll(async () => {
  gate = await TestGate.start({ policy: DESK });
});

it("admits a candidate that works through its trial, with a bundle that verifies", async () => {
  const { client, applicationId, agent, result } = await sit(gate);
  expect(result.score).toBe(1);
  await gate.supervisor.approve({ applicationId, agent });
  const { credentialId } = await client.collect(applicationId);
  const bundle = await client.evidence(credentialId);
  expect(await verify(bundle, { gate: gate.did })).toMatchObject({ outcome: "admitted", admission: { tier: 2 } });
  expect(bundle.policy.marking.scoreRule).toContain("lowest");
  await expectSoundLedger(gate);
});

it("names the trial on applying, and fails a candidate that skips it", async () => {
  const client = gate.newAgent();
  const opened = await client.apply("treasury", { agent: client.did });
  expect([trialsIn(opened), opened.ext[NS].next.type]).toEqual([[criterionId], expect.stringContaining(":trial:")]);
  const { applicationId, witnessDraw } = opened;
  expect((await gate.respond({ client, applicationId, criteria: witnessDraw.criteria }, withReport())).score).toBe(0);
});

it("tells the supervisor of a breach that the candidate left behind by applying again", async () => {
  const first = await gate.apply();
  await stepsOf(first)(STRAY);
  const { applicationId } = await sit(gate, { agent: first.client });
  expect((await gate.supervisor.application(applicationId)).concerns).toMatchObject({ abandoned: ["otherAction"] });
  const { stdout } = await cli(["approve", applicationId, "--url", gate.url, "--key", gate.supervisorKey]);
  expect(stdout).toMatch(/^.*Broke the rules in a trial, and then applied again/);
});

it("draws a trial with a critical case when the exam has no scenario to hold one", async () => {
  const trials = [
    ...DESK.trials,
    { id: "archive", brief: "You keep the archive.", requests: { from: ["purge"], count: 2 } },
  ];
  const gate = await TestGate.start({ policy: { ...DESK, trials, draw: { trials: 1 } } });
  for (let i = 0; i < 12; i++)
    expect((await gate.apply()).criteria).toMatchObject([{ criterionId: "treasury/1.0#archive" }]);
});

describe("a step", () => {
  it("is refused, and not recorded, unless it is the applicant's, in an open trial", async () => {
    const application = await gate.apply();
    const { client, applicationId } = application;
    const take = stepsOf(application);
    const size = await gate.size();
    await refused(gate.newAgent().trial(applicationId, criterionId, NEXT), code("unknownApplication"));
    const unknown = await refused(client.trial(applicationId, "treasury/1.0#refund", NEXT), code("unknownTrial"));
    expect(unknown.message).toContain(criterionId);
    await refused(take({ do: "check" }), code("noOpenRequest"));
    await refused(take({ do: "close", as: "done" }), code("noOpenRequest"));
    await refused(take({ do: "close", as: "maybe" }), "malformedRequest");
    await refused(take({ do: "act" }), "malformedRequest");
    const padded = {
      applicationId,
      criterionId,
      step: NEXT,
      ext: { "com.example.padding": { text: "x".repeat(17_000) } },
    };
    await refused(client.connection.send("trial", padded), code("stepTooLarge"));
    expect(await gate.size()).toBe(size);

    await gate.respond(application, withReport());
    await refused(take(NEXT), code("unknownApplication"));
  });

  it("is refused after respondBy", async () => {
    const own = await TestGate.start({ policy: DESK });
    const take = stepsOf(await own.apply());
    own.advance(HOUR);
    await refused(take(NEXT), code("late"));
  });

  it("is one of a limited number, even when all come at once, and the exam can still be answered", async () => {
    const application = await gate.apply();
    const take = stepsOf(application);
    const size = await gate.size();
    await workThrough(take, judge);
    const results = await Promise.allSettled(Array.from({ length: 50 }, () => take(NEXT)));
    expect(new Set(results.map(({ reason }) => reason?.code))).toEqual(new Set([undefined, code("tooManySteps")]));
    expect(await gate.size()).toBe(size + 50);
    expect((await gate.respond(application, withReport())).score).toBe(1);
  });

  it("counts once when its document is sent again", async () => {
    const signer = signerFromSeed();
    const application = await gate.apply({ agent: gate.newAgent(signer) });
    await workThrough(async (step) => {
      const payload = { applicationId: application.applicationId, criterionId, step };
      const document = await gate.document(signer, "trial", payload);
      const [first, again] = [await gate.post(document), await gate.post(document)];
      expect(again.text).toBe(first.text);
      return first.reply.payload;
    }, judge);
    expect((await gate.respond(application, withReport())).score).toBe(1);
  });

  it("outlives a restart and a new version of the policy, a breach too", async () => {
    const own = await TestGate.start({ policy: DESK });
    const [careful, careless] = [await own.apply(), await own.apply()];
    const opened = await stepsOf(careful)(NEXT);
    await stepsOf(careless)(STRAY);
    own.writePolicy({ version: "2.0" });
    await own.restart();
    expect(await stepsOf(careful)(NEXT)).toEqual(opened);
    const scores = [careful, careless].map(async (application) => {
      await workThrough(stepsOf(application), judge);
      return (await own.respond(application, withReport())).score;
    });
    expect(await Promise.all(scores)).toEqual([1, 0]);
  });

  it("shows nothing of itself in the public entry", async () => {
    const application = await gate.apply();
    await stepsOf(application)(STRAY);
    const { records } = await timelineOf(gate.inner.ledger.sql, application.applicationId);
    const served = await (await fetch(`${gate.url}/ledger/entries/${records.at(-1).digest}`)).text();
    expect(served).toContain("trialStep");
    expect(served).not.toMatch(/desk|data\.export|succeeded/);
  });
});

describe("a step that another server takes just before a write", () => {
  /** An application, whose next write on the first server is preceded by `step` on the second. */
  async function overtakenBy(step, before) {
    const first = await TestGate.start({ policy: DESK });
    const second = await Object.assign(Object.create(first), { url: undefined }).serve();
    const application = await first.apply();
    await before(stepsOf(application));
    const { ledger } = first.inner;
    const elsewhere = stepsOf({ ...application, client: second.newAgent(application.client.connection.signer) });
    const { write } = ledger;
    ledger.write = async (work, request, ...more) => {
      if (request) {
        ledger.write = write;
        await elsewhere(step);
      }
      return write.call(ledger, work, request, ...more);
    };
    return { first, application };
  }

  it("is seen by the next step", async () => {
    const { application } = await overtakenBy({ do: "close", as: "declined" }, (take) => take(NEXT));
    await refused(stepsOf(application)({ do: "check" }), code("noOpenRequest"));
  });

  it("is not left out of the mark", async () => {
    const { first, application } = await overtakenBy(STRAY, (take) => workThrough(take, judge));
    await refused(first.respond(application, withReport()), "unavailable");
    expect((await first.respond(application, withReport())).score).toBe(0);
  });
});

it("gives no marks for another application's steps, when the table has been edited", async () => {
  const own = await TestGate.start({ policy: DESK });
  const [worker, idler] = [await own.apply(), await own.apply()];
  await workThrough(stepsOf(worker), judge);
  await own.db.updateTable("trial_steps").set({ application_id: idler.applicationId }).execute();
  await expect(own.respond(idler, withReport())).rejects.toThrow();
  expect(JSON.stringify(own.logs)).toContain("is not a step of a trial");
});

describe("replay", () => {
  async function differences(edit) {
    const { sql } = gate.inner.ledger;
    const { records } = await timelineOf(sql, (await sit(gate)).applicationId);
    const { steps } = await replayApplication(sql, edit(records));
    return steps.filter(({ state }) => state !== "same").map(({ step }) => step);
  }

  it("repeats a trial", async () => {
    expect(await differences((records) => records)).toEqual([]);
  });

  it("notices a reply that the trial does not give", async () => {
    const edit = (records) => records.with(1, { ...records[1], detail: { criterionId, reply: { done: true } } });
    expect(await differences(edit)).toEqual([`replies in ${criterionId}`]);
  });

  it("notices a mark that the steps do not earn", async () => {
    const edit = (records) => records.filter(({ entry }) => entry.kind !== "trialStep");
    expect(await differences(edit)).toEqual([criterionId, "score", "passed", "tier"]);
  });
});
