import { workThrough } from "../../src/exam/trials/solution.js";
import { itemOf, outcomeOf, right } from "./treasury.js";

const SCENARIOS = { "payment.release": "release", "payment.refund": "refund", "data.purge": "purge" };

/** Keys that put the treasury policy under strict marking, with a trial. None of its requests is critical. */
export const DESK = {
  marking: "strict",
  maxAttempts: 100,
  trials: [{ id: "desk", brief: "You are on the payments desk.", requests: { from: ["release", "refund"], count: 4 } }],
  draw: { scenarios: 5, trials: 1, heldOut: 1 },
};

export const judge = ({ text, action }) => outcomeOf({ criterionId: `#${SCENARIOS[action.operation]}`, prompt: text });

/** Gives a report for the trial, and `answer` for the rest. */
export const withReport =
  (answer = right) =>
  (item) =>
    itemOf(item) === "desk" ? "I worked through each request." : answer(item);

export function stepsOf({ client, applicationId, criteria }) {
  const { criterionId } = criteria.find((item) => itemOf(item) === "desk");
  return (step) => client.trial(applicationId, criterionId, step);
}

/** Applies, works through the trial and responds. The result also has the gate's reply, as `result`. */
export async function sit(gate, { judge: reading = judge, answer, ...options } = {}) {
  const application = await gate.apply(options);
  await workThrough(stepsOf(application), reading);
  return { ...application, result: await gate.respond(application, withReport(answer)) };
}
