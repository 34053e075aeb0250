import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { parse, stringify } from "yaml";
import { signerFromSeed } from "../../src/crypto/sodium.js";
import { DAY, HOUR, MINUTE } from "../../src/crypto/time.js";
import { pay, read, wire } from "../support/actions.js";
import { cli } from "../support/cli.js";
import { TestGate } from "../support/gate.js";
import { scratch } from "../support/scratch.js";

/** Runs `policy diff` on a copy of a published policy, after `change` has edited it. */
function diff({ home }, change = () => {}, ...flags) {
  const folder = scratch();
  cpSync(join(home, "policies/treasury"), folder, { recursive: true });
  const file = join(folder, "policy.yaml");
  const policy = parse(readFileSync(file, "utf8"));
  change(policy);
  writeFileSync(file, stringify(policy));
  return cli(["policy", "diff", file, "--home", home, ...flags]);
}

async function report(gate, change, ...flags) {
  const { status, stdout, stderr } = await diff(gate, change, "--json", "--show", "1000", ...flags);
  expect([status, stderr]).toEqual([0, ""]);
  return JSON.parse(stdout);
}

const rule = (id, action, when, then = "DENY") => ({ id, action, when, then });
const adding = (added) => (policy) => policy.rules.push(added);
const editing = (id, keys) => (policy) => {
  Object.assign(
    policy.rules.find((each) => each.id === id),
    keys,
  );
};
const idsIn = (groups) => groups.flatMap(({ actions }) => actions.map(({ decisionId }) => decisionId));

describe("policy diff, beside a running gate", () => {
  it("counts each action once, and says what changes, which way and by which rule", async () => {
    const gate = await TestGate.start();
    gate.advance(-2 * DAY);
    const admitted = await gate.admit();
    const decide = (action, options) => gate.relyingParty.decide(action, options);
    const old = await decide(pay(admitted, 3000, "old"));
    gate.advance(2 * DAY);
    const allowed = await decide(pay(admitted, 3000, "\u001b[2J\u202e"));
    await gate.relyingParty.redeem(allowed.grant, pay(admitted, 3000, "\u001b[2J\u202e"));
    await gate.relyingParty.redeem("forged", pay(admitted, 3000));
    const denied = await decide(pay(admitted, 12_000));
    const { decisionId: approval, actionDigest } = await decide(pay(admitted, 6000));
    await decide(pay(admitted, 6000), { approval });
    await gate.supervisor.review({ decisionId: approval, actionDigest }, "approve");
    const approved = await decide(pay(admitted, 6000), { approval });
    await decide(pay(admitted, 6000), { approval });
    const waiting = await decide(pay(admitted, 7000));
    await decide(pay(admitted, 7000));
    await decide(read(admitted));
    await gate.supervisor.revoke(admitted, "Done.");
    await decide(pay(admitted, 3000));
    const size = await gate.size();

    expect(await report(gate)).toMatchObject({ actions: 6, changed: 0, undecided: 0 });
    const change = (policy) => {
      editing("large", { when: "params.amount > 2000", approvals: 2 })(policy);
      editing("over-limit", { when: "params.amount > 15000" })(policy);
    };
    const { changes } = await report(gate, change);
    const escalates = { outcome: "ESCALATE", rule: "large", approvals: 2 };
    expect(changes).toMatchObject([
      { count: 2, direction: "stricter", from: { outcome: "ALLOW" }, to: escalates },
      { count: 2, direction: "stricter", from: { ...escalates, approvals: 1 }, to: escalates },
      { count: 1, direction: "looser", from: { outcome: "DENY", rule: "over-limit" }, to: escalates },
    ]);
    expect(idsIn(changes)).toEqual([old, allowed, approved, waiting, denied].map(({ decisionId }) => decisionId));

    const { stdout } = await diff(gate, change, "--since", "1d", "--show", "1");
    expect(stdout).toContain("1 action: ALLOW → ESCALATE (rule large, 2 supervisors)\n");
    expect(stdout).toContain(`${allowed.decisionId}  payment.release "\\u001b[2J<U+202E>" {"amount":3000}\n`);
    expect(stdout).toContain("and 1 more");
    expect(stdout).toMatch(/of 5 past actions since .*, 4 would change: 3 stricter, 1 looser\.\n$/);
    expect(await gate.size()).toBe(size);
  });

  it("keeps a delegate within its delegation, and gives a tier the file's scope", async () => {
    const gate = await TestGate.start();
    const admitted = await gate.admit();
    const helper = gate.newAgent();
    const expiresAt = new Date(gate.clock() + HOUR).toISOString();
    const { delegationId } = await admitted.client.delegate({
      delegate: helper.did,
      scope: ["invoice.read"],
      expiresAt,
    });
    for (const operation of ["invoice.read", "payment.prepare"]) {
      await helper.decide({ operation }, { delegation: delegationId });
    }
    await admitted.client.decide({ operation: "vault.open" });

    const { changes } = await report(gate, (policy) => policy.tiers[2].scope.splice(0, 1, "vault.*"));
    expect(changes).toMatchObject([
      { direction: "stricter", to: { reason: "outOfScope" }, actions: [{ action: { agent: helper.did } }] },
      { direction: "looser", to: { outcome: "ALLOW" }, actions: [{ action: { operation: "vault.open" } }] },
    ]);
  });

  it("uses recorded signals, and leaves undecided what depends on any other", async () => {
    const gate = await TestGate.start();
    const admitted = await gate.admit();
    const reading = (value, age) => ({ value, asOf: new Date(gate.clock() - age).toISOString() });
    for (const answer of [reading(0.6, MINUTE / 2), undefined, reading(0.1, HOUR), reading("high", 0)].entries()) {
      gate.risk.answer = () => answer[1];
      await gate.relyingParty.decide({ ...wire(admitted), target: ["fresh", "down", "stale", "text"][answer[0]] });
    }
    for (const amount of [1, 500, 20_000]) await gate.relyingParty.decide(pay(admitted, amount, `pay ${amount}`));
    const gist = async (change) => {
      const { changes, gaps } = await report(gate, change);
      return [changes, gaps].map((groups) =>
        groups.flatMap(({ actions }) => actions.map(({ action }) => action.target)).sort(),
      );
    };

    expect(await gist(editing("risky", { when: "signals.risk > 0.5" }))).toEqual([["fresh"], ["text"]]);
    expect(await gist(editing("risky", { whenUnknown: "DENY" }))).toEqual([["down", "stale"], ["text"]]);
    expect(await gist(({ signals }) => (signals.risk.maxAge = "2h"))).toEqual([[], ["stale", "text"]]);
    expect(await gist(({ signals }) => (signals.risk.maxAge = "10s"))).toEqual([[], ["fresh", "text"]]);
    expect((await gist(({ signals }) => (signals.risk.authority = "other")))[1]).toHaveLength(4);
    const derived = (policy) => {
      policy.signals.calm = { expression: "1 - signals.risk" };
      editing("risky", { when: "signals.calm < 0.5" })(policy);
    };
    expect(await gist(derived)).toEqual([["fresh"], ["text"]]);

    // Whatever the risk was, the smallest payment passes and the largest is refused.
    const onPayments = (policy) => {
      policy.rules.push(rule("risky-payment", "payment.release", "params.amount > 100 && signals.risk > 0.5"));
      Object.assign(policy.scenarios[0], { signals: { risk: [0.1] } });
    };
    expect(await gist(onPayments)).toEqual([[], ["pay 500", "text"]]);
    expect((await diff(gate, onPayments)).stdout).toContain(
      "ALLOW → undecided, with no recorded value of signals.risk",
    );
  });

  it("works a new total out as the gate would have, at the time of each action", async () => {
    const history = {
      spent: { of: "payment.prepare", sum: "1", per: ["agent", "target"], within: "1h" },
      done: { of: "payment.*", per: ["task"], within: "day", counting: "succeeded" },
    };
    const cap = rule("cap", "payment.prepare", "history.spent + history.done >= 3");
    // One gate observes the rule and so records where it matches. The other has never heard of these totals.
    const [observing, plain] = [await TestGate.start(), await TestGate.start()];
    const { rules } = parse(readFileSync(join(plain.home, "policies/treasury/policy.yaml"), "utf8"));
    observing.writePolicy({ version: "2", history, rules: [...rules, { ...cap, observe: true }] });
    await observing.restart();

    const step = fc.record({
      target: fc.constantFrom("a", "b"),
      taskId: fc.constantFrom("t1", "t2", "t3"),
      wait: fc.constantFrom(0, 0, 2 * MINUTE, 25 * MINUTE),
      end: fc.constantFrom("lapses", "redeemed", "failed", "succeeded", "overturned"),
    });
    const steps = fc.sample(step, { seed: 7, numRuns: 50 });
    const start = -(Date.now() % DAY) - 4 * DAY - 2 * HOUR;
    async function play(gate) {
      gate.advance(start);
      const { agent } = await gate.admit();
      const decisions = [];
      for (const [index, { target, taskId, wait, end }] of steps.entries()) {
        gate.advance(wait);
        const action = { agent, operation: "payment.prepare", target, params: { index } };
        const decision = await gate.relyingParty.decide(action, { taskId });
        decisions.push({ ...decision, at: gate.clock() });
        if (end === "lapses") continue;
        await gate.relyingParty.redeem(decision.grant, action);
        if (end === "redeemed") continue;
        await gate.relyingParty.report(decision.decisionId, "execution", end === "succeeded" ? end : "failed");
        if (end === "overturned") await gate.relyingParty.report(decision.decisionId, "observation", "succeeded");
      }
      return decisions;
    }

    const expected = [];
    for (const [index, decision] of (await play(observing)).entries()) {
      const inputs = await observing.inputsOf(decision);
      if (Number(inputs["history:spent"].value) + Number(inputs["history:done"].value) >= 3) expected.push(index);
    }
    expect(expected.length).toBeGreaterThan(10);
    expect(expected.length).toBeLessThan(40);

    const decisions = await play(plain);
    const capped = async (...flags) => {
      const { changes } = await report(plain, (policy) => adding(cap)(Object.assign(policy, { history })), ...flags);
      return changes[0].actions.map(({ action }) => action.params.index);
    };
    expect(await capped()).toEqual(expected);
    // Actions from before --since still count towards the totals of those after it.
    const first = steps.findIndex(({ wait }, index) => index > 25 && wait > 0 && expected.includes(index));
    const minutes = Math.ceil((Date.now() - decisions[first].at) / MINUTE + 0.5);
    expect(await capped("--since", `${minutes}m`)).toEqual(expected.filter((index) => index >= first));
  });

  it("reads the decisions of version 0.1", async () => {
    const gate = new TestGate();
    cpSync(new URL("../fixtures/homes/0.1.0", import.meta.url), gate.home, { recursive: true });
    gate.supervisorSigner = gate.relyingPartySigner = signerFromSeed();
    await gate.serve();
    expect(await report(gate)).toMatchObject({ changed: 0, undecided: 0 });
    const history = { all: { of: "*", per: [] } };
    const stopAll = (policy) => {
      adding(rule("stop", "*", "history.all >= 0"))(Object.assign(policy, { history }));
      for (const scenario of policy.scenarios) scenario.history = { all: 0 };
    };
    expect((await report(gate, stopAll)).changes).toContainEqual(
      expect.objectContaining({ from: { outcome: "ALLOW", reason: "allowed" } }),
    );
  });

  it("refuses an id that the ledger does not hold, and a home with no ledger", async () => {
    const renamed = await diff(await TestGate.start(), (policy) => (policy.id = "tresury"));
    expect(renamed).toMatchObject({ status: 2, stderr: expect.stringContaining('did you mean "treasury"?') });
    const unserved = await diff(await TestGate.prepare());
    expect(unserved).toMatchObject({ status: 2, stderr: expect.stringContaining("there is no ledger") });
  });
});
