import { afterEach, beforeEach, expect, it, vi } from "vitest";
import { Turns } from "../../src/exam/turns.js";

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

const lasting = (ms) => (signal) =>
  new Promise((resolve, reject) => {
    setTimeout(resolve, ms, "graded");
    signal.addEventListener("abort", reject);
  });
const outcomeOf = (turn) => turn.catch(({ reason }) => reason);

it("starts the timeout with the turn, not with the wait for it", async () => {
  const turns = new Turns(1, 1000);
  const outcomes = Promise.all([900, 900, 900, 1100].map((ms) => outcomeOf(turns.take(lasting(ms)))));
  await vi.runAllTimersAsync();
  expect(await outcomes).toEqual(["graded", "graded", "graded", "timed-out"]);
});

it("grades as many whole exams as it can at 1.5 times its capacity, and refuses the rest at once", async () => {
  const turns = new Turns(1, 6000);
  const exams = [];
  for (let exam = 0; exam < 90; exam++) {
    exams.push(Promise.all([1, 2, 3].map(() => outcomeOf(turns.take(lasting(500))))));
    await vi.advanceTimersByTimeAsync(1000);
  }
  await vi.runAllTimersAsync();
  const outcomes = (await Promise.all(exams)).map((answers) => [...new Set(answers)].join());
  expect(new Set(outcomes)).toEqual(new Set(["graded", "overloaded"]));
  expect(outcomes.filter((outcome) => outcome === "graded").length).toBeGreaterThanOrEqual(60);
});

it("gives up, with a turn that hangs, those that waited through all of it, and no others", async () => {
  const turns = new Turns(1, 1000);
  const early = [60_000, 10].map((ms) => outcomeOf(turns.take(lasting(ms))));
  await vi.advanceTimersByTimeAsync(500);
  const late = outcomeOf(turns.take(lasting(10)));
  await vi.runAllTimersAsync();
  expect(await Promise.all([...early, late])).toEqual(["timed-out", "timed-out", "graded"]);
});
