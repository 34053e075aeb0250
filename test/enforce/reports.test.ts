import { afterEach, beforeEach, expect, it, vi } from "vitest";
import { GateError } from "../../src/client/connection.js";
import { DAY, HOUR, MINUTE } from "../../src/crypto/time.js";
import { Reports } from "../../src/enforce/reports.js";
import { permissionDenied, TaskError } from "../../src/protocol/errors.js";

const report = { decisionId: "dec-1", stage: "execution", result: "succeeded" };
let send, errors, reports;

beforeEach(() => {
  vi.useFakeTimers();
  send = vi.fn().mockRejectedValue(new GateError("gateUnreachable", "It is down."));
  errors = [];
  reports = new Reports(({ message }) => errors.push(message));
});

afterEach(() => vi.useRealTimers());

it("delivers a report after an outage of hours, once", async () => {
  await reports.send({ send }, report);
  await vi.advanceTimersByTimeAsync(5 * HOUR);
  send.mockReset().mockResolvedValue({});
  await vi.advanceTimersByTimeAsync(HOUR);
  expect([send.mock.calls, errors]).toEqual([[["report", report]], [expect.stringContaining("not recorded yet")]]);
});

it("gives up after a day, and says so", async () => {
  await reports.send({ send }, report);
  await vi.advanceTimersByTimeAsync(DAY + 2 * MINUTE);
  expect([vi.getTimerCount(), errors[1]]).toEqual([0, "dec-1: execution succeeded is not recorded. It is down."]);
});

it("sends a late report before its agent's next decision, and not before another's", async () => {
  await reports.send({ send }, report, "agent");
  send.mockReset().mockResolvedValue({});
  await reports.idle("another");
  expect(send).not.toHaveBeenCalled();
  await Promise.all([reports.idle("agent"), reports.idle("agent")]);
  expect([send.mock.calls.length, vi.getTimerCount()]).toEqual([1, 0]);
});

it.each([
  ["never arrived, until it has expired", new TaskError("action/report:unknownDecision", "No such id."), 7],
  ["was refused, once", permissionDenied("You did not redeem it."), 1],
])("reports on a request that %s, and raises no alarm", async (_, error, tries) => {
  send.mockRejectedValue(error);
  reports.abandon({ send }, "dec-1", "agent");
  await reports.idle();
  await reports.idle("agent");
  expect(send).toHaveBeenCalledTimes(1);
  await vi.advanceTimersByTimeAsync(HOUR);
  expect([send.mock.calls.length, errors]).toEqual([tries, []]);
});

it("keeps no more than 1,000 requests that got no answer", async () => {
  for (let i = 0; i < 1010; i++) reports.abandon({ send }, `dec-${i}`, "agent");
  await reports.idle();
  expect([vi.getTimerCount(), errors]).toEqual([1000, []]);
});
