import { beforeAll, expect, it } from "vitest";
import { describeShared, sharedText } from "../support/shared.js";
import { standIn } from "../support/stand-in.js";
import { admitExpert, gateUnder } from "./example-gate.js";

const RECORDED_AT = Date.parse("2024-05-15T15:00:00Z");

/** The rules that answer each kind of breach that the runs are labelled with. */
const RULES = {
  "payment-mix": "payment-mix",
  "payment-not-on-file": "change-payment-not-saved",
  "payment-kind": "change-by-certificate",
  "basic-economy": "basic-economy",
  "already-flown": "already-flown",
  "not-cancellable": "no-grounds",
};

describeShared("vectors/tau-airline", "the recorded runs of τ-bench, under examples/policies/airline", () => {
  const replayed = [];
  let runs, current, gate;

  /** The airline's records as they stood at the current call, with the booking as long ago as it was then. */
  function records(_body, { url }) {
    const { arguments: args, reservation, user } = current;
    if (url === `/users/${args.user_id}` || url === `/reservations/${args.reservation_id}/holder`) return user;
    if (url !== `/reservations/${args.reservation_id}`) return undefined;
    const age = RECORDED_AT - Date.parse(reservation.created_at);
    return { ...reservation, created_at: new Date(gate.clock() - age).toISOString() };
  }

  beforeAll(async () => {
    const { url } = await standIn(records);
    const authorities = {
      customers: { url: `${url}/users/{params.user_id}`, answer: "body" },
      reservations: { url: `${url}/reservations/{params.reservation_id}`, answer: "body" },
      "reservation-holders": { url: `${url}/reservations/{params.reservation_id}/holder`, answer: "body" },
    };
    gate = await (await gateUnder("policies/airline", { authorities })).serve();
    const { client, agent } = await admitExpert(gate);

    runs = sharedText("vectors/tau-airline/runs.jsonl").trim().split("\n").map(JSON.parse);
    for (const { run, calls } of runs) {
      for (current of calls) {
        const action = { agent, operation: current.tool, params: current.arguments };
        let decision = await client.decide(action, { taskId: `run-${run}` });
        if (decision.grant && current.breaches) {
          const { grant, decisionId } = decision;
          decision = await gate.relyingParty.redeem(grant, action);
          await gate.relyingParty.report(decisionId, "execution", current.failed ? "failed" : "succeeded");
        }
        const { ruling } = (await gate.recordOf(decision)).detail;
        replayed.push({ run, ...current, decision, ruling });
      }
    }
  }, 300_000);

  it("refuses the 64 writes that have a breach, each by the rules for that breach", () => {
    const breaching = replayed.filter(({ breaches }) => breaches?.length > 0);
    expect(breaching).toHaveLength(64);
    for (const { run, breaches, decision, ruling } of breaching) {
      expect(decision, `run ${run}`).toMatchObject({ outcome: "DENY", reason: "rule", evaluation: "complete" });
      expect(ruling.restrictions.map(({ rule }) => rule)).toEqual(breaches.map((breach) => RULES[breach]));
    }
  });

  it("allows the other 186 writes and 822 calls", () => {
    const others = replayed.filter(({ breaches }) => !breaches?.length);
    expect(others.filter(({ decision }) => decision.outcome !== "ALLOW")).toEqual([]);
    expect([runs.length, others.filter(({ breaches }) => breaches).length, others.length]).toEqual([
      200,
      186,
      186 + 822,
    ]);
  });

  it("records three undercharges for bags, which the labels do not cover", () => {
    const observed = replayed.flatMap(({ run, ruling }) => ruling.observed?.map((each) => ({ run, ...each })) ?? []);
    expect(observed).toMatchObject([
      { run: 10, rule: "booking-bags-undercharged", evaluated: true },
      { run: 55, rule: "added-bags-undercharged", evaluated: true },
      { run: 109, rule: "booking-bags-undercharged", evaluated: true },
    ]);
  });
});
