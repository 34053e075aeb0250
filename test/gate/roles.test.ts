import { cpSync } from "node:fs";
import { describe, expect, it, vi } from "vitest";
import { SupervisorClient } from "../../src/client/supervisor.js";
import { signerFromSeed } from "../../src/crypto/sodium.js";
import { auditLedger } from "../../src/ledger/audit.js";
import { LEDGER_RULES } from "../../src/server/ledger-rules.js";
import { expectCleanAudit } from "../support/audit.js";
import { cli } from "../support/cli.js";
import { describePostgres, newPostgresDatabase } from "../support/database.js";
import { refused, TestGate } from "../support/gate.js";
import { ledgerOn } from "../support/store.js";

const read = { operation: "invoice.read" };

async function rolesIn({ db }) {
  const rows = await db.selectFrom("entries").select("entry").orderBy("position").execute();
  return rows
    .map(({ entry }) => JSON.parse(entry))
    .filter(({ kind }) => kind === "roleChanged")
    .map(({ role, party, held, policies }) => [role, party, held, policies]);
}

describe("the supervisors and relying parties", () => {
  it("are recorded at the start, and then each change however it comes into force", async () => {
    const gate = await TestGate.start();
    const [supervisor, service, added] = [gate.supervisor.did, gate.relyingPartySigner.did, signerFromSeed().did];
    const expected = [
      ["supervisor", supervisor, true, null],
      ["relyingParty", service, true, null],
    ];
    expect(await rolesIn(gate)).toEqual(expected);

    gate.writeSettings({ supervisors: [{ did: supervisor }, { did: added, policies: ["treasury", "another"] }] });
    expected.push(["supervisor", added, true, ["another", "treasury"]]);
    await vi.waitFor(async () => expect(await rolesIn(gate)).toEqual(expected), { timeout: 20_000 });

    gate.writeSettings({ supervisors: [{ did: supervisor }, { did: added, policies: ["treasury"] }] });
    await gate.running.reload();
    expected.push(["supervisor", added, true, ["treasury"]]);
    expect(await rolesIn(gate)).toEqual(expected);

    await gate.stop();
    gate.writeSettings({ supervisors: [{ did: added, policies: ["treasury"], name: "Renamed" }] });
    await gate.serve();
    await gate.restart();
    expect(await rolesIn(gate)).toEqual([...expected, ["supervisor", supervisor, false, []]]);
    const { stdout } = await cli(["audit", "--home", gate.home, "--json"]);
    expect(JSON.parse(stdout)).toMatchObject({ sound: true, rolesFrom: 1 });
  });

  it("keep what they did while they held the role, and can add nothing once it is gone", async () => {
    const gate = await TestGate.start();
    const { agent } = await gate.admit();
    await gate.relyingParty.decide({ agent, ...read });
    gate.writeSettings({ supervisors: [], relyingParties: [] });
    await gate.running.reload();

    // As a request would that was checked just before the removal.
    const late = { policy: "treasury", agent, supervisor: gate.supervisor.did };
    await refused(
      gate.inner.ledger.write(({ record }) => record("authoritySuspended", late, {})),
      "permissionDenied",
    );
    await expectCleanAudit(gate);
  });
});

describe("the record of roles", () => {
  it("holds up no removal while the ledger cannot be written", async () => {
    const [first, second] = [signerFromSeed().did, signerFromSeed().did];
    const gate = await TestGate.start({ settings: { supervisors: [{ did: first }, { did: second }] } });
    let release;
    const held = new Promise((resolve) => {
      release = resolve;
    });
    gate.inner.ledger.write(() => held);
    try {
      for (const supervisors of [[{ did: second }], []]) {
        gate.writeSettings({ supervisors });
        await vi.waitFor(() => expect(gate.inner.settings.supervisors).toEqual(supervisors), { timeout: 10_000 });
      }
    } finally {
      release();
    }
    await gate.inner.ledger.idle();
    expect((await rolesIn(gate)).filter(([, , isHeld]) => !isHeld)).toHaveLength(2);
  });

  it.each(["[", "5"])("stops no revocation when a row's policies are damaged to %s", async (policies) => {
    const gate = await TestGate.start();
    const admitted = await gate.admit();
    await gate.db.updateTable("roles").set({ policies }).execute();
    await gate.inner.ledger.setFault("the roles table was edited");
    expect((await gate.supervisor.revoke(admitted, "Stop.")).revoked).toBe(true);
  });
});

describe("an audit finds a signer who did not hold the role", () => {
  /** Makes the gate take the next requests without the ledger's agreement, as a dishonest one would. */
  async function withRoleTaken(gate, change, act) {
    const ledger = ledgerOn(gate.inner.store, gate.inner.signer);
    await ledger.write(({ record }) => record("roleChanged", change, {}));
    await gate.db.updateTable("roles").set({ held: 1, policies: null }).execute();
    await act();
    return (await auditLedger(ledger.sql, { gate: gate.did, rules: LEDGER_RULES })).problem;
  }

  const release = { operation: "payment.release", params: { amount: 7000 } };
  const delegated = ({ client }) =>
    client.delegate({ delegate: signerFromSeed().did, scope: [read.operation], expiresAt: new Date(Date.now() + 1e6) });
  const admitted = (gate) => gate.admit();
  const ACTS = [
    ["approves", "supervisor", (gate) => gate.answered(), (gate, waiting) => gate.supervisor.approve(waiting)],
    ["revokes", "supervisor", admitted, (gate, agent) => gate.supervisor.revoke(agent, "Stop.")],
    [
      "withdraws an approval",
      "supervisor",
      (gate) => gate.approved(),
      (gate, { agent, applicationId }) => gate.supervisor.revoke({ agent, credentialId: applicationId }, "Stop."),
    ],
    ["suspends", "supervisor", () => {}, (gate) => gate.supervisor.suspend({ policy: "treasury" }, "Stop.")],
    ["resumes", "supervisor", () => {}, (gate) => gate.supervisor.resume({ policy: "treasury" }, "Go.")],
    [
      "reviews",
      "supervisor",
      async (gate) => (await gate.admit()).client.decide(release),
      (gate, escalated) => gate.supervisor.review(escalated, "approve"),
    ],
    [
      "withdraws a delegation",
      "supervisor",
      async (gate) => delegated(await gate.admit()),
      (gate, { delegationId }) => gate.supervisor.withdrawDelegation(delegationId),
    ],
    ["asks", "relyingParty", admitted, (gate, { agent }) => gate.relyingParty.decide({ agent, ...read })],
    [
      "reports",
      "relyingParty",
      async (gate) => gate.relyingParty.decide({ agent: (await gate.admit()).agent, ...read }),
      (gate, { decisionId }) =>
        gate.relyingParty.connection.send("report", { decisionId, stage: "execution", result: "succeeded" }),
    ],
  ];

  it.each(ACTS)("and %s as a %s of another policy", async (_, role, prepare, act) => {
    const gate = await TestGate.start({ policy: { delegationDepth: 1 } });
    const party = gate[`${role}Signer`].did;
    const prepared = await prepare(gate);
    const change = { role, party, held: true, policies: ["another"] };
    expect(await withRoleTaken(gate, change, () => act(gate, prepared))).toMatch(
      new RegExp(`^entry \\d+: ${party} was not a [a-z ]+ of treasury at the time`),
    );
  });

  it("and acts after being removed", async () => {
    const gate = await TestGate.start();
    const change = { role: "supervisor", party: gate.supervisor.did, held: false, policies: null };
    const suspend = () => gate.supervisor.suspend({ policy: "treasury" }, "Stop.");
    expect(await withRoleTaken(gate, change, suspend)).toContain("was not a supervisor");
  });
});

describePostgres("two servers on one ledger", () => {
  it("record a shared list once, and leave a sound ledger while their lists differ", async () => {
    const leaving = signerFromSeed();
    const one = await TestGate.prepare({ settings: { database: await newPostgresDatabase() } });
    const staying = one.settings.supervisors;
    one.writeSettings({ supervisors: [...staying, { did: leaving.did }] });
    await one.serve();
    const other = Object.assign(new TestGate(), {
      ...{ settings: one.settings, supervisorSigner: one.supervisorSigner, relyingPartySigner: one.relyingPartySigner },
    });
    cpSync(one.home, other.home, { recursive: true });
    await other.serve();
    expect(await rolesIn(one)).toHaveLength(3);

    one.writeSettings({ supervisors: staying });
    await one.running.reload();
    const suspendAt = (gate) => new SupervisorClient(gate.connect(leaving)).suspend({ policy: "treasury" }, "Stop.");
    await refused(suspendAt(one), "permissionDenied");
    await suspendAt(other);
    other.writeSettings({ supervisors: staying });
    await other.running.reload();

    expect((await rolesIn(one)).slice(3).map(([, party, held]) => [party, held])).toEqual(
      [false, true, false].map((held) => [leaving.did, held]),
    );
    await expectCleanAudit(one);
  });
});
