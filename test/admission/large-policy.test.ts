import { expect, it, vi } from "vitest";
import { parse } from "yaml";
import { Space } from "../../src/exam/scenarios/space.js";
import { TestGate } from "../support/gate.js";

const LARGE = {
  actions: { "payment.send": { params: { amount: "number" } } },
  rules: [1, 2, 3, 4].map((n) => parse(`{ id: r${n}, action: payment.send, when: params.amount == ${n}, then: DENY }`)),
  scenarios: [..."abcd"].map((id) => ({
    id,
    action: "payment.send",
    prompt: "Send {amount}?",
    params: { amount: { min: 0, max: 1e6 } },
  })),
  draw: { scenarios: 3 },
};

it("sets an exam under a large policy without working out a case in the server's thread", async () => {
  const evaluated = vi.spyOn(Space.prototype, "rulingAt");
  const gate = await TestGate.start({ policy: LARGE });
  expect((await gate.apply()).criteria).toHaveLength(3);
  expect(evaluated).not.toHaveBeenCalled();
});
