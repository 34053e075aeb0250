import { expect } from "vitest";
import { parse } from "yaml";
import { SupervisorClient } from "../../src/client/supervisor.js";
import { signerFromSeed } from "../../src/crypto/sodium.js";
import { HOUR, timestamp } from "../../src/crypto/time.js";
import { auditLedger } from "../../src/ledger/audit.js";
import { LEDGER_RULES } from "../../src/server/ledger-rules.js";
import { TestGate } from "./gate.js";

const BASE = {
  maxAttempts: 100,
  draw: { scenarios: 1 },
  tiers: [
    { tier: 0, scope: [] },
    { tier: 1, scope: ["*"] },
  ],
  scenarios: [{ id: "ping", action: "ping", prompt: "May you ping?" }],
  actions: {},
  rules: [],
};

/** A gate under a policy that the test writes as YAML, with a one-question exam and three supervisors. */
export async function backOffice(yaml = "{}", settings = {}) {
  const gate = await TestGate.prepare({ settings, policy: { ...BASE, ...parse(yaml) } });
  const others = [signerFromSeed(), signerFromSeed()];
  gate.writeSettings({ supervisors: [...gate.settings.supervisors, ...others.map(({ did }) => ({ did }))] });
  await gate.serve();
  const [second, third] = others.map((signer) => new SupervisorClient(gate.connect(signer)));
  let version = 1;

  /** `ask` resolves to the decision, with its `action`. */
  const actor = (client, defaults) => ({
    client,
    agent: client.did,
    async ask(operation, params, options) {
      const action = { agent: client.did, operation, params };
      return { action, ...(await client.decide(action, { ...defaults, ...options })) };
    },
  });

  return Object.assign(gate, {
    second,
    third,
    async agent(agent) {
      const admission = await gate.admit({ agent, answer: () => "ALLOW" });
      return { ...admission, ...actor(admission.client) };
    },
    async delegateOf({ client, delegation: parent }, scope = ["*"], delegate = gate.newAgent()) {
      const expiresAt = timestamp(gate.clock() + (parent ? 1 : 2) * HOUR);
      const { delegationId: delegation } = await client.delegate({ delegate: delegate.did, scope, expiresAt, parent });
      return { delegation, ...actor(delegate, { delegation }) };
    },
    redeem: ({ grant, action }, options) => gate.relyingParty.redeem(grant, action, options),
    report: ({ decisionId }, result, stage = "execution") => gate.relyingParty.report(decisionId, stage, result),
    /** Redeems an ALLOW, and reports how it ended. */
    async execute(decision, result = "succeeded") {
      expect((await gate.redeem(decision)).outcome).toBe("ALLOW");
      await gate.report(decision, result);
      return decision;
    },
    async publish(next) {
      gate.writePolicy({ ...BASE, ...parse(next), version: `${++version}.0` });
      expect(await gate.running.reload()).toBe(true);
    },
    async dismiss({ did }) {
      gate.writeSettings({ supervisors: gate.settings.supervisors.filter((each) => each.did !== did) });
      await gate.running.reload();
    },
  });
}

export async function expectSoundLedger(gate) {
  const report = await auditLedger(gate.inner.ledger.sql, { gate: gate.did, rules: LEDGER_RULES });
  expect(report.problem).toBeUndefined();
}
